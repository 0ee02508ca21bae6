// Sums calls into rows.
#pragma once
#include "query/rows.h"

// Set `graph` and zero the rest.
typedef struct {
  const Graph *graph;
  Map ids;
  VEC(Row) rows;
} CallRows;

// Adds a call to the row for `key`, which starts as `first` if it is new.
void call_rows_add(Arena *arena, CallRows *rows, MapKey key, Row first, size_t call_row);

// Frees `rows` and returns them together with `inlined`, whose self costs are dropped.
RowList call_rows_finish(Arena *arena, CallRows *rows, RowList inlined);
