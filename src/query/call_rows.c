#include "query/call_rows.h"

void call_rows_add(Arena *arena, CallRows *rows, MapKey key, Row first, size_t call_row) {
  const Graph *graph = rows->graph;
  bool has_counts = graph->profile->flags & PROFILE_HAS_CALL_COUNTS;
  uint32_t *id = map_slot(&rows->ids, key);
  if (*id == MAP_ABSENT) {
    first.self = NULL;
    first.inclusive = values_new(arena, 1, graph->width);
    first.calls = has_counts ? 0 : CALLS_UNKNOWN;
    first.recursive_calls = 0;
    first.estimates = 0;
    *id = (uint32_t)VEC_PUSH(&rows->rows, first);
  }
  Row *row = &rows->rows.items[*id];
  const Call *call = &graph->profile->calls.items[call_row];
  values_add((int64_t *)row->inclusive, graph_call_values(graph, call_row), graph->width);
  bool calls_itself =
      !call_is_root(graph->profile, call) && call_caller(graph->profile, call) == call->callee;
  row->recurses |= calls_itself || call->recursive_count;
  if (has_counts) {
    row->calls += call->count;
    row->recursive_calls += calls_itself ? call->count : call->recursive_count;
  }
  if (graph->call_flags[call_row] & CALL_IS_ESTIMATE)
    row->estimates |= ESTIMATE_INCLUSIVE;
}

RowList call_rows_finish(Arena *arena, CallRows *rows, RowList inlined) {
  RowList all = {arena_new(arena, rows->rows.count + inlined.count, sizeof(Row)), 0};
  VEC_EACH (row, &rows->rows)
    all.items[all.count++] = *row;
  for (size_t i = 0; i < inlined.count; i++) {
    Row row = inlined.items[i];
    row.self = NULL;
    row.estimates &= ESTIMATE_INCLUSIVE;
    row.is_inlined = true;
    all.items[all.count++] = row;
  }
  map_free(&rows->ids);
  VEC_FREE(&rows->rows);
  return all;
}
