#include "analysis/graph.h"

#include "analysis/heap_sites.h"
#include "analysis/imported.h"
#include "base/memory.h"

#include <string.h>

struct LazyIndex {
  GraphIndex index;
  HeapSites heap_sites;
  Arena arena;
};

static void note_signs(Graph *graph, const Values *values) {
  int64_t any = 0;
  VEC_EACH (value, values)
    any |= *value;
  for (size_t i = 0; any < 0 && i < values->count; i++)
    graph->is_signed[i % graph->width] |= values->items[i] < 0;
}

static void sum_self_costs(Graph *graph) {
  const Profile *profile = graph->profile;
  for (size_t row = 0; row < profile->costs.count; row++) {
    FunctionId function = profile->locations.items[profile->costs.items[row].location].function;
    values_add(graph_self(graph, function), profile_cost_values(profile, row), graph->width);
  }
  const bool *apportioned = graph->view->apportioned_functions;
  for (FunctionId function = 0; function < profile->functions.count; function++) {
    values_add(graph->total, graph_self(graph, function), graph->width);
    if (apportioned && apportioned[function])
      graph->estimates[function] |= ESTIMATE_SELF;
  }
}

static void count_calls(Graph *graph) {
  const bool *apportioned = graph->view->apportioned_locations;
  for (size_t row = 0; row < graph->profile->calls.count; row++) {
    const Call *call = &graph->profile->calls.items[row];
    graph->calls[call->callee] += call->count;
    graph->recursive_calls[call->callee] += call->recursive_count;
    graph->is_root[call->callee] |= call_is_root(graph->profile, call);
    if (call->count && call->site != LOCATION_UNKNOWN)
      graph->is_caller[call_caller(graph->profile, call)] = true;
    if (call->recursive_count)
      graph->call_flags[row] |= CALL_REENTERS;
    if (apportioned && apportioned[call->site])
      graph->call_flags[row] |= CALL_IS_ESTIMATE;
  }
}

static void sum_exact_inclusive_costs(Graph *graph) {
  const Profile *profile = graph->profile;
  graph->call_values = profile->call_values.items;
  for (size_t row = 0; row < profile->calls.count; row++)
    values_add(graph_inclusive(graph, profile->calls.items[row].callee),
               graph_call_values(graph, row), graph->width);

  // No call leads to cost that has no known place.
  for (FunctionId function = 0; function < profile->functions.count; function++)
    for (EventId event = 0; event < graph->width; event++) {
      int64_t *inclusive = &graph_inclusive(graph, function)[event];
      if (!graph->is_signed[event] && *inclusive < graph_self(graph, function)[event]) {
        *inclusive = graph_self(graph, function)[event];
        graph->is_root[function] = true;
      }
    }
}

static void mark_estimated_calls(Graph *graph) {
  for (size_t row = 0; row < graph->profile->calls.count; row++)
    graph->call_flags[row] |= CALL_IS_ESTIMATE;
  for (FunctionId function = 0; function < graph->profile->functions.count; function++)
    graph->estimates[function] |= ESTIMATE_INCLUSIVE;
}

static Graph measure(const View *view) {
  const Profile *profile = &view->profile;
  size_t width = profile->events.count, function_count = profile->functions.count;
  Graph graph = {.view = view, .profile = profile, .width = width};
  graph.index = arena_new(&graph.arena, 1, sizeof *graph.index);
  graph.total = values_new(&graph.arena, 1, width);
  graph.is_signed = arena_new(&graph.arena, width, sizeof(bool));
  graph.self = values_new(&graph.arena, function_count, width);
  graph.inclusive = values_new(&graph.arena, function_count, width);
  graph.calls = values_new(&graph.arena, function_count, 1);
  graph.recursive_calls = values_new(&graph.arena, function_count, 1);
  graph.estimates = arena_new(&graph.arena, function_count, sizeof(uint8_t));
  graph.is_root = arena_new(&graph.arena, function_count, sizeof(bool));
  graph.is_caller = arena_new(&graph.arena, function_count, sizeof(bool));
  graph.call_flags = arena_new(&graph.arena, profile->calls.count, sizeof(uint8_t));

  note_signs(&graph, &profile->cost_values);
  note_signs(&graph, &profile->call_values);
  sum_self_costs(&graph);
  graph.times = time_events_find(profile);
  graph.sampling = sampling_of(profile, graph.total);
  count_calls(&graph);
  if (profile->flags & PROFILE_HAS_EXACT_INCLUSIVE)
    sum_exact_inclusive_costs(&graph);
  else
    imported_settle(&graph);
  if (profile->flags & PROFILE_HAS_ESTIMATED_CALLS)
    mark_estimated_calls(&graph);
  return graph;
}

static bool has_same_rows(const Profile *a, const Profile *b) {
  return a->costs.items == b->costs.items && a->calls.items == b->calls.items &&
         a->functions.items == b->functions.items;
}

static Graph borrow_figures(const Graph *lender, const View *view) {
  Graph graph = *lender;
  graph.view = view;
  graph.profile = &view->profile;
  graph.arena = (Arena){0};
  graph.index = arena_new(&graph.arena, 1, sizeof *graph.index);
  return graph;
}

// Hiding changes no visible function's inclusive cost, so apportioning must not blur it.
static void restore_inclusive_costs(Graph *graph, const Graph *whole) {
  View *unhidden = arena_new(&graph->arena, 1, sizeof *unhidden);
  unhidden->original = graph->view->original;
  unhidden->profile = *graph->view->unhidden;
  unhidden->profile.locations = graph->profile->locations; // Hidden inlined code stays hidden.
  Graph *original = graph->unhidden = arena_new(&graph->arena, 1, sizeof *original);
  *original = whole && has_same_rows(whole->profile, &unhidden->profile)
                  ? borrow_figures(whole, unhidden)
                  : measure(unhidden);
  for (FunctionId id = 0; id < graph->profile->functions.count; id++) {
    if (graph->view->hidden_functions[id])
      continue;
    memcpy(graph_inclusive(graph, id), graph_inclusive(original, id),
           graph->width * sizeof(int64_t));
    graph->estimates[id] = (graph->estimates[id] & ESTIMATE_SELF) | original->estimates[id];
    graph->is_root[id] = original->is_root[id];
  }
}

Graph graph_new_beside(const View *view, const Graph *whole) {
  Graph graph = measure(view);
  if (view->unhidden)
    restore_inclusive_costs(&graph, whole);
  return graph;
}

Graph graph_new(const View *view) {
  return graph_new_beside(view, NULL);
}

static void free_own(Graph *graph) {
  if (graph->index)
    arena_free(&graph->index->arena);
  arena_free(&graph->arena);
}

void graph_free(Graph *graph) {
  if (graph->unhidden)
    free_own(graph->unhidden);
  free_own(graph);
}

static Digraph find_links(Arena *arena, const Profile *profile) {
  uint32_t *callers = arena_new(arena, profile->calls.count, sizeof *callers);
  uint32_t *callees = arena_new(arena, profile->calls.count, sizeof *callees);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    callers[row] = call_is_root(profile, call) ? BUCKET_NONE : call_caller(profile, call);
    callees[row] = call->callee;
  }
  return digraph_new(arena, profile->functions.count, callers, callees, profile->calls.count);
}

Buckets graph_costs_by_function(Arena *arena, const Profile *profile) {
  AUTO_FREE FunctionId *functions = memory_new(profile->costs.count, sizeof *functions);
  for (size_t row = 0; row < profile->costs.count; row++)
    functions[row] = profile->locations.items[profile->costs.items[row].location].function;
  return buckets_new(arena, functions, profile->costs.count, profile->functions.count);
}

Buckets graph_jumps_by_function(Arena *arena, const Profile *profile) {
  AUTO_FREE FunctionId *functions = memory_new(profile->jumps.count, sizeof *functions);
  for (size_t row = 0; row < profile->jumps.count; row++)
    functions[row] = profile->locations.items[profile->jumps.items[row].from].function;
  return buckets_new(arena, functions, profile->jumps.count, profile->functions.count);
}

static GraphIndex index_new(Arena *arena, const Profile *profile, Digraph links) {
  return (GraphIndex){links, buckets_new(arena, links.targets, links.edge_count, links.node_count),
                      graph_costs_by_function(arena, profile),
                      graph_jumps_by_function(arena, profile)};
}

const Digraph *graph_links(const Graph *graph) {
  LazyIndex *lazy = graph->index;
  if (!lazy->index.links.edges_from.starts)
    lazy->index.links = find_links(&lazy->arena, graph->profile);
  return &lazy->index.links;
}

const GraphIndex *graph_index(const Graph *graph) {
  LazyIndex *lazy = graph->index;
  if (!lazy->index.costs.starts)
    lazy->index = index_new(&lazy->arena, graph->profile, *graph_links(graph));
  return &lazy->index;
}

const HeapSites *graph_heap_sites(const Graph *graph) {
  LazyIndex *lazy = graph->index;
  if (!lazy->heap_sites.items && graph->profile->moments.count)
    lazy->heap_sites = heap_sites_find(&lazy->arena, graph->profile);
  return &lazy->heap_sites;
}
