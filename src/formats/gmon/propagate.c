#include "formats/gmon/propagate.h"

#include "analysis/digraph.h"
#include "analysis/values.h"

typedef struct {
  Profile *profile;
  Digraph links;
  Buckets members;  // Functions, by component.
  Buckets calls_to; // Rows, by function.
  int64_t *own;     // By function: its self cost, and its calls that leave its cycle.
  EventId event;
} Propagation;

static bool is_within_component(const Digraph *links, uint32_t row) {
  return links->components[links->sources[row]] == links->components[links->targets[row]];
}

// So that a path through a cycle shows each member's own cost.
static void share_within_cycle(const Propagation *state, FunctionId member) {
  const Call *calls = state->profile->calls.items;
  int64_t cost = state->own[member];
  uint64_t count = 0;
  BUCKET_EACH (row, &state->calls_to, member)
    count += state->links.sources[*row] == member ? 0 : (uint64_t)calls[*row].count;
  BUCKET_EACH (row, &state->calls_to, member)
    if (state->links.sources[*row] != member && is_within_component(&state->links, *row))
      profile_call_values(state->profile, *row)[state->event] =
          value_take_share(&cost, (uint64_t)calls[*row].count, &count);
}

static void share_among_callers(const Propagation *state, uint32_t component) {
  const Call *calls = state->profile->calls.items;
  int64_t cost = 0;
  uint64_t count = 0;
  BUCKET_EACH (member, &state->members, component) {
    cost += state->own[*member];
    BUCKET_EACH (row, &state->calls_to, *member)
      count += is_within_component(&state->links, *row) ? 0 : (uint64_t)calls[*row].count;
  }
  BUCKET_EACH (member, &state->members, component) {
    share_within_cycle(state, *member);
    BUCKET_EACH (row, &state->calls_to, *member) {
      if (is_within_component(&state->links, *row))
        continue;
      int64_t share = value_take_share(&cost, (uint64_t)calls[*row].count, &count);
      profile_call_values(state->profile, *row)[state->event] = share;
      state->own[state->links.sources[*row]] += share;
    }
  }
}

void gmon_propagate(Profile *profile) {
  AUTO_ARENA Arena arena = {0};
  size_t call_count = profile->calls.count, function_count = profile->functions.count;
  uint32_t *callers = arena_new(&arena, call_count, sizeof *callers);
  uint32_t *callees = arena_new(&arena, call_count, sizeof *callees);
  for (size_t row = 0; row < call_count; row++) {
    callers[row] = profile->locations.items[profile->calls.items[row].site].function;
    callees[row] = profile->calls.items[row].callee;
  }
  Propagation state = {profile, digraph_new(&arena, function_count, callers, callees, call_count),
                       .calls_to = buckets_new(&arena, callees, call_count, function_count)};
  state.members =
      buckets_new(&arena, state.links.components, function_count, state.links.component_count);
  for (; state.event < profile->events.count; state.event++) {
    state.own = values_new(&arena, function_count, 1);
    for (size_t row = 0; row < profile->costs.count; row++)
      state.own[profile->locations.items[profile->costs.items[row].location].function] +=
          profile_cost_values(profile, row)[state.event];
    // Callees have the lower numbers.
    for (uint32_t component = 0; component < state.links.component_count; component++)
      share_among_callers(&state, component);
  }
}
