// The ways to divide a profile's cost into rows. In each, the self costs add up to the total.
#pragma once
#include "query/rows.h"

typedef enum {
  BY_FUNCTION,
  BY_INLINE, // Functions as the source has them, wherever their code ended up.
  BY_LINE,
  BY_FILE,
  BY_OBJECT,
  BY_CLASS,
  BY_THREAD,
  BY_DATA, // Only misses of data accesses are divided so, and only if they were followed.
  BY_LOOP, // Leaves out what is in no loop.
  BY_SITE, // The user's lines that lead to the allocations of a heap profile.
  BREAKDOWN_COUNT,
} Breakdown;

extern const char *const BREAKDOWN_NAMES[BREAKDOWN_COUNT];

// The rows are in no particular order.
RowList breakdown_rows(Arena *arena, const Graph *graph, Breakdown breakdown);
