// How the cost of a parallel job differs among its ranks.
#pragma once
#include "analysis/graph.h"
#include "analysis/measure.h"

#define NO_RANK UINT32_MAX

// The ranks that have any cost, in rising order.
typedef struct {
  const uint32_t *numbers;
  const StringId *hosts;
  size_t count;
  const uint32_t *of_threads; // An index of the above, or NO_RANK.
} RankIndex;

RankIndex ranks_index(Arena *arena, const Profile *profile);

// Says how the profile fails to be the ranks of one whole job, or is empty. One rank alone is none.
Str ranks_caveat(Arena *arena, const Profile *profile);

// One figure across the ranks. A rank that has none counts as 0.
typedef struct {
  int64_t least, greatest, sum;
  uint32_t least_rank, greatest_rank; // Their numbers.
} Spread;

static inline int64_t spread_mean(const Spread *spread, const RankIndex *index) {
  return spread->sum / (int64_t)index->count;
}

// Says whose a row's cost is: a key from 0, or NO_RANK for none.
typedef struct {
  size_t key_count;
  const uint32_t *of_costs, *of_calls; // By row; null for none of that table.
  const bool *threads;                 // Those that count; null for all.
} RankKeys;

// Returns a spread for each key.
Spread *ranks_spread(Arena *arena, const Graph *graph, const RankIndex *index,
                     const Measure *measure, RankKeys keys);

// By function. Inclusive costs are null unless the profile knows them exactly.
Spread *ranks_spread_self(Arena *arena, const Graph *graph, const RankIndex *index,
                          const Measure *measure, const bool *threads);
Spread *ranks_spread_inclusive(Arena *arena, const Graph *graph, const RankIndex *index,
                               const Measure *measure);
