// Which data misses: a row for each variable, allocating line and other kind of memory.
#pragma once
#include "query/rows.h"

// A heap row is named and placed by the user's innermost line at the allocating call, and holds
// all the calls of that line.
RowList data_rows(Arena *arena, const Graph *graph);

// That event if it is one that data carries, and otherwise estimated cycles.
const Measure *data_ranking(Arena *arena, const Graph *graph, EventId event);

// "global", "heap", "stack", "thread-local" or "other".
Str data_kind_name(const Datum *datum);

// "4 MiB", "1.5 KiB in 20 blocks", or nothing.
Str data_describe_size(Arena *arena, const Datum *datum);
