#include "analysis/function_rows.h"

#include "analysis/outline.h"

static bool is_outlined(const Graph *graph, uint32_t row) {
  return graph->view->outline && row < graph->profile->costs.count - graph->view->charge_count;
}

// The threads whose rows of an outline the view has kept for the function.
static Map outlined_threads(const Graph *graph, FunctionId function) {
  Map threads = {0};
  BUCKET_EACH (row, &graph_index(graph)->costs, function)
    if (is_outlined(graph, *row))
      *map_slot(&threads, (MapKey){graph->profile->costs.items[*row].thread, 0}) = 0;
  return threads;
}

static bool has_thread(const Map *threads, ThreadId thread) {
  return map_get(threads, (MapKey){thread, 0}) != MAP_ABSENT;
}

static PlacedCost placed_cost(const Profile *profile, uint32_t row) {
  return (PlacedCost){profile->costs.items[row].location, profile_cost_values(profile, row)};
}

void function_rows_costs(const Graph *graph, FunctionId function, PlacedCosts *costs) {
  const Outline *outline = graph->view->outline;
  if (outline) {
    AUTO_MAP Map threads = outlined_threads(graph, function);
    if (threads.count) // A cycle is a function that the outline does not know.
      BUCKET_EACH (row, &outline->costs, function)
        if (has_thread(&threads, outline->detail->costs.items[*row].thread))
          VEC_PUSH(costs, placed_cost(outline->detail, *row));
  }
  const Buckets *rows = &graph_index(graph)->costs;
  VEC_RESERVE(costs, costs->count + buckets_size(rows, function));
  BUCKET_EACH (row, rows, function)
    if (!outline || !is_outlined(graph, *row))
      costs->items[costs->count++] = placed_cost(graph->profile, *row);
}

void function_rows_jumps(const Graph *graph, FunctionId function, JumpRows *jumps) {
  const Outline *outline = graph->view->outline;
  if (!outline) {
    const Buckets *rows = &graph_index(graph)->jumps;
    VEC_RESERVE(jumps, jumps->count + buckets_size(rows, function));
    BUCKET_EACH (row, rows, function)
      VEC_PUSH(jumps, &graph->profile->jumps.items[*row]);
    return;
  }
  AUTO_MAP Map threads = outlined_threads(graph, function);
  if (threads.count)
    BUCKET_EACH (row, &outline->jumps, function)
      if (has_thread(&threads, outline->detail->jumps.items[*row].thread))
        VEC_PUSH(jumps, &outline->detail->jumps.items[*row]);
}
