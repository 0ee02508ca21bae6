#include "analysis/portions.h"

typedef struct {
  uint32_t portion; // The latest, plus one.
  uint32_t lookup;  // The latest that named the group.
} GroupState;

typedef struct {
  const Graph *graph;
  Classify *classify;
  void *context;
  Portions *portions;
  VEC(GroupState) groups;
  VEC(uint32_t) call_portions; // Beside `call_rows`.
  uint32_t lookups;
  const Location *latest;
  GroupIds found; // For `latest`: first its groups, then in their place its portions.
} Divider;

static uint32_t portion_of(Divider *divider, GroupId group, FunctionId function) {
  Portions *portions = divider->portions;
  GroupState *state = &divider->groups.items[group];
  if (!state->portion || portions->items.items[state->portion - 1].function != function) {
    VEC_PUSH(&portions->items, (Portion){.group = group, .function = function});
    VEC_RESIZE(&portions->self, portions->items.count * divider->graph->width);
    VEC_RESIZE(&portions->held, portions->items.count * divider->graph->width);
    state->portion = (uint32_t)portions->items.count;
  }
  return state->portion - 1;
}

static void find_portions(Divider *divider, LocationId id) {
  const Location *location = &divider->graph->profile->locations.items[id];
  if (divider->latest && location_has_same_position(divider->latest, location))
    return;
  divider->latest = location;
  divider->lookups++;
  divider->found.count = 0;
  divider->classify(divider->context, location, &divider->found);

  size_t distinct = 0;
  for (size_t i = 0; i < divider->found.count; i++) {
    GroupId group = divider->found.items[i];
    if (group >= divider->groups.count)
      VEC_RESIZE(&divider->groups, (size_t)group + 1);
    if (divider->groups.items[group].lookup == divider->lookups)
      continue;
    divider->groups.items[group].lookup = divider->lookups;
    divider->found.items[distinct++] = portion_of(divider, group, location->function);
  }
  divider->found.count = distinct;
}

static void add_cost(Divider *divider, uint32_t row) {
  const Graph *graph = divider->graph;
  Portions *portions = divider->portions;
  LocationId location = graph->profile->costs.items[row].location;
  const int64_t *values = profile_cost_values(graph->profile, row);
  const bool *apportioned = graph->view->apportioned_locations;
  bool is_apportioned = apportioned && apportioned[location];
  find_portions(divider, location);
  VEC_EACH (id, &divider->found) {
    Portion *portion = &portions->items.items[*id];
    portion->rows++;

    values_add(portions->held.items + *id * graph->width, values, graph->width);
    if (id == divider->found.items) {
      portion->self_is_estimate |= is_apportioned;
      values_add(portions->self.items + *id * graph->width, values, graph->width);
    }
  }
}

static void add_call(Divider *divider, uint32_t row) {
  find_portions(divider, divider->graph->profile->calls.items[row].site);
  VEC_EACH (id, &divider->found) {
    divider->portions->items.items[*id].rows++;
    VEC_PUSH(&divider->portions->call_rows, row);
    VEC_PUSH(&divider->call_portions, *id);
  }
}

Portions portions_new(const Graph *graph, FunctionList within, Classify *classify, void *context) {
  AUTO_ARENA Arena scratch = {0};
  Portions portions = {0};
  Divider divider = {
      .graph = graph, .classify = classify, .context = context, .portions = &portions};
  const Buckets *costs = &graph_index(graph)->costs;
  const Digraph *links = &graph_index(graph)->links;
  for (size_t i = 0; i < (within.items ? within.count : links->node_count); i++) {
    FunctionId function = within.items ? within.items[i] : (FunctionId)i;
    BUCKET_EACH (row, costs, function)
      add_cost(&divider, *row);
    BUCKET_EACH (row, &links->edges_from, function)
      add_call(&divider, *row);
  }

  uint32_t *groups = arena_new(&scratch, portions.items.count, sizeof *groups);
  for (size_t id = 0; id < portions.items.count; id++) {
    Portion *portion = &portions.items.items[id];
    groups[id] = portion->group;
    portion->is_whole = portion->rows == buckets_size(costs, portion->function) +
                                             buckets_size(&links->edges_from, portion->function);
  }
  portions.group_count = divider.groups.count;
  portions.by_group =
      buckets_new(&portions.arena, groups, portions.items.count, portions.group_count);
  portions.calls = buckets_new(&portions.arena, divider.call_portions.items,
                               divider.call_portions.count, portions.items.count);
  VEC_FREE(&divider.groups);
  VEC_FREE(&divider.call_portions);
  VEC_FREE(&divider.found);
  return portions;
}

void portions_free(Portions *portions) {
  VEC_FREE(&portions->items);
  VEC_FREE(&portions->self);
  VEC_FREE(&portions->held);
  VEC_FREE(&portions->call_rows);
  arena_free(&portions->arena);
}
