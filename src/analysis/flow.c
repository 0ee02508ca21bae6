#include "analysis/flow.h"

#include <math.h>
#include <string.h>

enum { MOST_SWEEPS = 40, UNNOTICED_PART = 500, NOTABLE_PART = 20 };

int64_t flow_scale(int64_t value, int64_t part, int64_t whole) {
  const double largest = 0x1p62, half = 0.5;
  if (!whole || !part || !value)
    return 0;
  if (part == whole || value == whole)
    return part == whole ? value : part;
  double scaled = (double)value * (double)part / (double)whole;
  return (int64_t)(fabs(scaled) < largest ? scaled + copysign(half, scaled)
                                          : copysign(largest, scaled));
}

bool flow_store(int64_t *figure, int64_t value) {
  uint64_t change = value_magnitude(value_difference(value, *figure));
  *figure = value;
  return change > value_magnitude(value) / UNNOTICED_PART;
}

typedef struct {
  const Flow *flow;
  Direction direction;
  const bool *wanted;
  Settle *settle;
  void *context;
  bool *is_settled; // By function: none of its neighbours has moved since.
} Sweep;

// Returns whether anything moved.
static bool sweep_component(const Sweep *sweep, uint32_t component) {
  const Flow *flow = sweep->flow;
  const uint32_t *members = flow->members.items + flow->members.starts[component];
  uint32_t count = buckets_size(&flow->members, component);
  bool has_moved = false;
  for (uint32_t i = 0; i < count; i++) {
    FunctionId function = members[sweep->direction == TO_CALLEES ? i : count - 1 - i];
    if (sweep->is_settled[function] || (sweep->wanted && !sweep->wanted[function]))
      continue;
    sweep->is_settled[function] = true;
    if (!sweep->settle(sweep->context, function) || count == 1)
      continue;
    has_moved = true;
    VEC_EACH (link, &flow->functions[function].links[sweep->direction])
      sweep->is_settled[link->other] = false;
  }
  return has_moved;
}

void flow_sweep(const Flow *flow, Direction direction, const bool *wanted, Settle *settle,
                void *context) {
  AUTO_ARENA Arena scratch = {0};
  Sweep sweep = {flow,   direction, wanted,
                 settle, context,   arena_new(&scratch, flow->function_count, sizeof(bool))};
  for (size_t step = 0; step < flow->component_count; step++) {
    size_t component = direction == TO_CALLEES ? flow->component_count - 1 - step : step;
    for (int sweeps = 0; sweeps < MOST_SWEEPS; sweeps++)
      if (!sweep_component(&sweep, (uint32_t)component))
        break;
  }
}

// `places` is scratch by callee: one more than the index of the caller's link to it.
static void merge_calls(Arena *arena, Flow *flow, FunctionId caller, uint32_t *places) {
  const Graph *graph = flow->graph;
  const Digraph *rows = &graph_index(graph)->links;
  Junction *junction = &flow->functions[caller];
  Links *links = &junction->links[TO_CALLEES];
  BUCKET_EACH (row, &rows->edges_from, caller)
    if (rows->targets[*row] != caller && !places[rows->targets[*row]])
      places[rows->targets[*row]] = (uint32_t)++links->count;
  links->items = arena_new(arena, links->count, sizeof(Link));
  int64_t *costs = values_new(arena, links->count, graph->width);

  BUCKET_EACH (row, &rows->edges_from, caller) {
    const Call *call = &graph->profile->calls.items[*row];
    if (call->callee == caller) {
      junction->calls_to_itself += call->count;
      continue;
    }
    size_t index = places[call->callee] - 1;
    Link *link = &links->items[index];
    values_add(costs + index * graph->width, graph_call_values(graph, *row), graph->width);
    link->cost = link->folded = costs + index * graph->width;
    link->other = call->callee;
    link->calls += call->count;
    link->recursive_calls += call->recursive_count;
    link->flags |= graph->call_flags[*row];
  }
  VEC_EACH (link, links) {
    places[link->other] = 0;
    link->is_idle = !link->flags && values_are_zero(link->cost, graph->width);
    flow->functions[link->other].links[TO_CALLERS].count++;
  }
}

static void mirror_links(Arena *arena, Flow *flow) {
  for (FunctionId id = 0; id < flow->function_count; id++) {
    Links *callers = &flow->functions[id].links[TO_CALLERS];
    *callers = (Links){arena_new(arena, callers->count, sizeof(Link)), 0};
  }
  for (FunctionId id = 0; id < flow->function_count; id++)
    VEC_EACH (link, &flow->functions[id].links[TO_CALLEES]) {
      Links *callers = &flow->functions[link->other].links[TO_CALLERS];
      callers->items[callers->count] = *link;
      callers->items[callers->count++].other = id;
    }
}

typedef struct {
  int64_t cost;
  FunctionId function;
} Member;

static int compare_members(const void *left, const void *right) {
  const Member *a = left, *b = right;
  if (a->cost != b->cost)
    return a->cost > b->cost ? -1 : 1;
  return (a->function > b->function) - (a->function < b->function);
}

// Callers tend to cost more than their callees, so in this order a cycle comes to rest soonest.
static void survey_cycle(Flow *flow, uint32_t component) {
  AUTO_VEC VEC(Member) members = {0};
  bool is_cycle = false;
  BUCKET_EACH (function, &flow->members, component) {
    VEC_PUSH(&members, (Member){*graph_inclusive(flow->graph, *function), *function});
    VEC_EACH (link, &flow->functions[*function].links[TO_CALLEES])
      is_cycle |= !link->is_idle && flow->functions[link->other].component == component;
  }
  VEC_SORT(&members, compare_members);
  uint32_t *next = flow->members.items + flow->members.starts[component];
  VEC_EACH (member, &members) {
    *next++ = member->function;
    flow->functions[member->function].is_in_cycle = is_cycle;
  }
}

static int64_t folded_cost(const Flow *flow, FunctionId caller, const Link *link, EventId event) {
  const Junction *callee = &flow->functions[link->other];
  if (callee->component != flow->functions[caller].component)
    return link->cost[event];
  return flow_scale(link->cost[event], callee->folded[event],
                    graph_inclusive(flow->graph, link->other)[event]);
}

static bool fold_function(void *context, FunctionId function) {
  const Flow *flow = context;
  const Junction *junction = &flow->functions[function];
  bool has_moved = false;
  for (EventId event = 0; junction->is_in_cycle && event < flow->graph->width; event++) {
    int64_t sum = graph_self(flow->graph, function)[event];
    VEC_EACH (link, &junction->links[TO_CALLEES])
      sum = value_sum(sum, folded_cost(flow, function, link, event));
    has_moved |= flow_store(&junction->folded[event], sum);
  }
  return has_moved;
}

static void fold_links(Arena *arena, const Flow *flow, FunctionId function) {
  VEC_EACH (link, &flow->functions[function].links[TO_CALLEES]) {
    int64_t *folded = values_new(arena, 1, flow->graph->width);
    for (EventId event = 0; event < flow->graph->width; event++)
      folded[event] = folded_cost(flow, function, link, event);
    link->folded = folded;
  }
}

static void find_started(const Flow *flow, FunctionId function) {
  const Graph *graph = flow->graph;
  const Junction *junction = &flow->functions[function];
  values_add(junction->started, graph_inclusive(graph, function), graph->width);
  VEC_EACH (link, &junction->links[TO_CALLERS])
    values_subtract(junction->started, link->cost, graph->width);
  for (EventId event = 0; event < graph->width; event++)
    if (!graph->is_signed[event] && (junction->started[event] < 0 || !graph->is_root[function]))
      junction->started[event] = 0;
}

const Flow *flow_new(Arena *arena, const Graph *graph) {
  const Digraph *rows = &graph_index(graph)->links;
  size_t count = rows->node_count, width = graph->width;
  Flow *flow = arena_new(arena, 1, sizeof *flow);
  *flow = (Flow){graph, arena_new(arena, count, sizeof(Junction)),
                 buckets_new(arena, rows->components, count, rows->component_count), count,
                 rows->component_count};
  AUTO_ARENA Arena scratch = {0};
  uint32_t *places = arena_new(&scratch, count, sizeof *places);
  for (FunctionId id = 0; id < count; id++) {
    Junction *junction = &flow->functions[id];
    junction->component = rows->components[id];
    junction->started = values_new(arena, 1, width);
    junction->folded = values_new(arena, 1, width);
    memcpy(junction->folded, graph_inclusive(graph, id), width * sizeof(int64_t));
    merge_calls(arena, flow, id, places);
  }
  for (uint32_t component = 0; component < flow->component_count; component++)
    if (buckets_size(&flow->members, component) > 1)
      survey_cycle(flow, component);
  mirror_links(arena, flow);
  flow_sweep(flow, TO_CALLERS, NULL, fold_function, flow);
  for (FunctionId id = 0; id < count; id++)
    if (flow->functions[id].is_in_cycle)
      fold_links(arena, flow, id);
  for (FunctionId id = 0; id < count; id++)
    find_started(flow, id);
  return flow;
}

FunctionId flow_most_folded(const Flow *flow, EventId event) {
  FunctionId found = NO_FUNCTION;
  int64_t most = flow->graph->total[event] / NOTABLE_PART;
  for (FunctionId id = 0; id < flow->function_count && !flow->graph->is_signed[event]; id++) {
    int64_t lacking = value_difference(graph_inclusive(flow->graph, id)[event],
                                       flow->functions[id].folded[event]);
    if (lacking > most) {
      most = lacking;
      found = id;
    }
  }
  return found;
}

Anchor flow_anchor(Arena *arena, const Flow *flow, FunctionId function) {
  const Graph *graph = flow->graph;
  const Links *links = flow->functions[function].links;
  bool *holds = arena_new(arena, flow->function_count, sizeof *holds);
  FunctionId *host = arena_new(arena, 1, sizeof *host);
  holds[function] = true;
  *host = function;
  return (Anchor){
      .function = function,
      .holds = holds,
      .hosts = {host, 1},
      .self = graph_self(graph, function),
      .inclusive = graph_inclusive(graph, function),
      .estimates = graph->estimates[function],
      .links = {links[TO_CALLEES], links[TO_CALLERS]},
  };
}
