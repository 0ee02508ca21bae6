#include "analysis/hidden_graph.h"

#include "analysis/digraph.h"
#include "analysis/graph.h"
#include "analysis/values.h"

// A node is a hidden function on one thread. The latest is cached: rows come in runs.
typedef struct {
  const Profile *profile;
  FoldRequest request;
  Map ids;
  MapKey latest_key;
  uint32_t latest;
} Nodes;

static uint32_t node_of_function(Nodes *nodes, ThreadId thread, FunctionId function) {
  if (!nodes->request.functions[function])
    return KNOT_NONE;
  uint32_t *id = map_slot(&nodes->ids, (MapKey){thread, function});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)nodes->ids.count - 1;
  return *id;
}

static bool is_hidden(const Nodes *nodes, LocationId location) {
  const bool *kept = nodes->request.kept_locations;
  return nodes->request.functions[nodes->profile->locations.items[location].function] &&
         !(kept && kept[location]);
}

// Gives KNOT_NONE also for a function that no call leads to or from.
static uint32_t node_of_cost(Nodes *nodes, const Cost *cost) {
  if (!is_hidden(nodes, cost->location))
    return KNOT_NONE;
  MapKey key = {cost->thread, nodes->profile->locations.items[cost->location].function};
  if (key.first != nodes->latest_key.first || key.second != nodes->latest_key.second) {
    nodes->latest_key = key;
    nodes->latest = map_get(&nodes->ids, key);
  }
  return nodes->latest;
}

static void find_nodes(Nodes *nodes, HiddenGraph *graph) {
  const Profile *profile = nodes->profile;
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    graph->targets[row] = node_of_function(nodes, call->thread, call->callee);
    graph->sources[row] = KNOT_NONE;
    if (!call_is_root(profile, call) && is_hidden(nodes, call->site))
      graph->sources[row] = node_of_function(nodes, call->thread, call_caller(profile, call));
  }
}

// Returns each node's knot. Roots and uncalled cycles have none: their cost has nowhere to go.
static uint32_t *tie_knots(Arena *arena, const Nodes *nodes, HiddenGraph *graph) {
  const Profile *profile = nodes->profile;
  size_t call_count = profile->calls.count;
  bool *is_root = arena_new(arena, nodes->ids.count, sizeof *is_root);
  for (size_t row = 0; row < call_count; row++)
    if (graph->targets[row] != KNOT_NONE && call_is_root(profile, &profile->calls.items[row]))
      is_root[graph->targets[row]] = true;

  uint32_t *sources = arena_new(arena, call_count, sizeof *sources);
  for (size_t row = 0; row < call_count; row++) {
    if (graph->targets[row] != KNOT_NONE && is_root[graph->targets[row]])
      graph->targets[row] = KNOT_NONE;
    sources[row] = graph->targets[row] == KNOT_NONE ? BUCKET_NONE : graph->sources[row];
  }
  Digraph digraph = digraph_new(arena, nodes->ids.count, sources, graph->targets, call_count);
  uint32_t *knots = digraph.components;
  graph->knot_count = digraph.component_count;

  bool *is_entered = arena_new(arena, graph->knot_count, sizeof *is_entered);
  for (size_t row = 0; row < call_count; row++) {
    uint32_t source = graph->sources[row], target = graph->targets[row];
    if (target != KNOT_NONE && (source == KNOT_NONE || knots[source] != knots[target]))
      is_entered[knots[target]] = true;
  }
  for (size_t node = 0; node < nodes->ids.count; node++)
    if (!is_entered[knots[node]])
      knots[node] = KNOT_NONE;
  return knots;
}

static uint32_t knot_of(const uint32_t *knots, uint32_t node) {
  return node == KNOT_NONE ? KNOT_NONE : knots[node];
}

HiddenGraph hidden_graph_new(Arena *arena, const Profile *profile, FoldRequest request,
                             bool *moved_costs) {
  AUTO_ARENA Arena scratch = {0};
  size_t call_count = profile->calls.count, width = profile->events.count;
  HiddenGraph graph = {
      .sources = arena_new(arena, call_count, sizeof(uint32_t)),
      .targets = arena_new(arena, call_count, sizeof(uint32_t)),
  };
  Nodes nodes = {.profile = profile, .request = request, .latest_key = {UINT64_MAX, 0}};
  find_nodes(&nodes, &graph);
  const uint32_t *knots = tie_knots(&scratch, &nodes, &graph);

  uint32_t *entered = arena_new(&scratch, call_count, sizeof *entered);
  for (size_t row = 0; row < call_count; row++) {
    graph.sources[row] = knot_of(knots, graph.sources[row]);
    graph.targets[row] = knot_of(knots, graph.targets[row]);
    entered[row] = graph.sources[row] == graph.targets[row] ? BUCKET_NONE : graph.targets[row];
  }
  graph.entries = buckets_new(arena, entered, call_count, graph.knot_count);

  graph.self = values_new(arena, graph.knot_count, width);
  for (size_t row = 0; row < profile->costs.count; row++) {
    uint32_t knot = knot_of(knots, node_of_cost(&nodes, &profile->costs.items[row]));
    if (knot != KNOT_NONE) {
      moved_costs[row] = true;
      values_add(graph.self + knot * width, profile_cost_values(profile, row), width);
    }
  }
  map_free(&nodes.ids);
  return graph;
}
