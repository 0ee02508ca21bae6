#include "analysis/imported.h"

#include <string.h>

// One event's sums for a function or a whole cycle. Calls to the caller itself are in none.
typedef struct {
  int64_t own;     // Self cost, and calls that leave the cycle.
  int64_t entered; // Calls from outside the cycle.
  int64_t inner_in, inner_out;
  uint64_t inner_weight;
  int64_t inner_first; // How much of `inner_in` was no re-entry.
} Flow;

typedef struct {
  Graph *graph;
  Digraph links;
  Flow *functions, *cycles;
  int64_t *call_values;
  bool *is_cycle;           // By component: it has several functions.
  bool *is_never_reentered; // By function.
} Settler;

typedef enum { CALL_ACROSS, CALL_WITHIN_CYCLE, CALL_TO_ITSELF } Reach;

static Reach reach_of(const Digraph *links, size_t row) {
  uint32_t caller = links->sources[row], callee = links->targets[row];
  if (caller == BUCKET_NONE || links->components[caller] != links->components[callee])
    return CALL_ACROSS;
  return caller == callee ? CALL_TO_ITSELF : CALL_WITHIN_CYCLE;
}

static void sum_flows(Settler *settler, EventId event) {
  const Graph *graph = settler->graph;
  const Digraph *links = &settler->links;
  for (FunctionId function = 0; function < links->node_count; function++) {
    settler->functions[function] = (Flow){.own = graph_self(graph, function)[event]};
    settler->cycles[links->components[function]] = (Flow){0};
  }
  for (size_t row = 0; row < graph->profile->calls.count; row++) {
    int64_t cost = profile_call_values(graph->profile, row)[event];
    Flow nobody = {0};
    Flow *caller =
        links->sources[row] == BUCKET_NONE ? &nobody : &settler->functions[links->sources[row]];
    Flow *callee = &settler->functions[links->targets[row]];
    Reach reach = reach_of(links, row);
    if (reach == CALL_ACROSS) {
      caller->own = value_sum(caller->own, cost);
      callee->entered = value_sum(callee->entered, cost);
    } else if (reach == CALL_WITHIN_CYCLE) {
      caller->inner_out = value_sum(caller->inner_out, cost);
      callee->inner_in = value_sum(callee->inner_in, cost);
      callee->inner_weight += value_magnitude(cost);
    }
  }
  for (FunctionId function = 0; function < links->node_count; function++) {
    const Flow *flow = &settler->functions[function];
    Flow *cycle = &settler->cycles[links->components[function]];
    cycle->own = value_sum(cycle->own, flow->own);
    cycle->entered = value_sum(cycle->entered, flow->entered);
    cycle->inner_weight += flow->inner_weight;
  }
}

static void settle_function(Settler *settler, FunctionId function, EventId event) {
  Graph *graph = settler->graph;
  Flow *flow = &settler->functions[function];
  const Flow *cycle = &settler->cycles[settler->links.components[function]];
  bool is_signed = graph->is_signed[event];

  // Callers may have seen more than the function accounts for, or less if stacks begin in it.
  int64_t whole = is_signed ? cycle->own : value_max(cycle->own, cycle->entered);
  int64_t uncalled = value_difference(whole, cycle->entered);
  int64_t inclusive = whole;
  if (settler->is_cycle[settler->links.components[function]]) {
    int64_t surplus = value_difference(value_sum(flow->own, flow->inner_out),
                                       value_sum(flow->entered, flow->inner_in));
    uncalled = value_max(0, value_min(uncalled, surplus));
    int64_t outermost = value_sum(flow->entered, uncalled);
    int64_t least = is_signed ? outermost : value_max(outermost, flow->own);
    inclusive = value_max(least, value_min(whole, value_sum(outermost, flow->inner_in)));
    flow->inner_first = value_difference(inclusive, outermost);
    bool is_exact = settler->is_never_reentered[function]
                        ? flow->inner_first == flow->inner_in
                        : inclusive == least && !(is_signed && cycle->inner_weight);
    if (!is_exact)
      graph->estimates[function] |= ESTIMATE_INCLUSIVE;
  }
  if (!is_signed && inclusive > graph->total[event]) {
    inclusive = graph->total[event];
    graph->estimates[function] |= ESTIMATE_INCLUSIVE;
  }
  graph_inclusive(graph, function)[event] = inclusive;
  graph->is_root[function] |= uncalled > 0;
}

static void settle_calls(Settler *settler, EventId event) {
  Graph *graph = settler->graph;
  for (size_t row = 0; row < graph->profile->calls.count; row++) {
    int64_t cost = profile_call_values(graph->profile, row)[event];
    int64_t *settled = &settler->call_values[row * graph->width + event];
    FunctionId callee = settler->links.targets[row];
    Reach reach = reach_of(&settler->links, row);
    if (reach == CALL_ACROSS) {
      *settled = graph->is_signed[event] ? cost : value_min(cost, graph->total[event]);
    } else if (reach == CALL_WITHIN_CYCLE) {
      Flow *flow = &settler->functions[callee];
      *settled = value_take_share(&flow->inner_first, value_magnitude(cost), &flow->inner_weight);
    }
    if (*settled != cost && reach != CALL_ACROSS)
      graph->call_flags[row] |= CALL_REENTERS;
    if (*settled && (*settled != cost ||
                     (reach == CALL_WITHIN_CYCLE && graph->estimates[callee] & ESTIMATE_INCLUSIVE)))
      graph->call_flags[row] |= CALL_IS_ESTIMATE;
  }
}

// Returns, by component, whether it is a cycle of several functions.
static bool *survey_components(Arena *arena, Settler *settler) {
  Graph *graph = settler->graph;
  const Digraph *links = &settler->links;
  bool *is_cycle = arena_new(arena, links->component_count, sizeof *is_cycle);
  for (size_t row = 0; row < graph->profile->calls.count; row++) {
    const Call *call = &graph->profile->calls.items[row];
    Reach reach = reach_of(links, row);
    if (reach == CALL_WITHIN_CYCLE)
      is_cycle[links->components[call->callee]] = true;
    if (reach == CALL_TO_ITSELF) {
      graph->recursive_calls[call->callee] += call->count - call->recursive_count;
      graph->call_flags[row] |= CALL_REENTERS;
    }
  }
  return is_cycle;
}

Str imported_name_without_level(Str name) {
  size_t size = name.size;
  while (size && name.data[size - 1] >= '0' && name.data[size - 1] <= '9')
    size--;
  return size > 1 && size < name.size && name.data[size - 1] == '\'' ? (Str){name.data, size - 1}
                                                                     : name;
}

// Callgrind may be told not to name levels. Where it did, the first is never on a stack twice.
static bool *find_outermost_levels(Arena *arena, const Profile *profile) {
  bool *is_outermost = arena_new(arena, profile->functions.count, sizeof *is_outermost);
  bool has_levels = false;
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    Str name = profile_string(profile, profile->functions.items[id].name);
    is_outermost[id] = imported_name_without_level(name).size == name.size;
    has_levels |= !is_outermost[id];
  }
  if (!has_levels || !str_starts_with(profile_string(profile, profile->creator), STR("callgrind")))
    memset(is_outermost, false, profile->functions.count);
  return is_outermost;
}

// Every function must be reachable from a root, even in a cycle that nothing calls.
static void root_the_unreached(Arena *arena, Settler *settler) {
  Graph *graph = settler->graph;
  const Digraph *links = &settler->links;
  bool *is_reached = arena_new(arena, links->component_count, sizeof *is_reached);
  for (size_t row = 0; row < graph->profile->calls.count; row++)
    is_reached[links->components[links->targets[row]]] |= reach_of(links, row) == CALL_ACROSS;
  for (FunctionId function = 0; function < links->node_count; function++)
    is_reached[links->components[function]] |= graph->is_root[function];
  for (FunctionId function = 0; function < links->node_count; function++)
    graph->is_root[function] |= !is_reached[links->components[function]];
}

void imported_settle(Graph *graph) {
  AUTO_ARENA Arena scratch = {0};
  Settler settler = {.graph = graph, .links = *graph_links(graph)};
  const Digraph *links = &settler.links;
  settler.functions = arena_new(&scratch, links->node_count, sizeof(Flow));
  settler.cycles = arena_new(&scratch, links->component_count, sizeof(Flow));
  settler.call_values = values_new(&graph->arena, graph->profile->calls.count, graph->width);
  graph->call_values = settler.call_values;

  settler.is_cycle = survey_components(&scratch, &settler);
  settler.is_never_reentered = find_outermost_levels(&scratch, graph->profile);
  for (EventId event = 0; event < graph->width; event++) {
    sum_flows(&settler, event);
    for (FunctionId function = 0; function < links->node_count; function++)
      settle_function(&settler, function, event);
    settle_calls(&settler, event);
  }
  root_the_unreached(&scratch, &settler);
}
