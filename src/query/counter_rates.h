// The rates that hardware counters give, known by perf's names for them: instructions per cycle,
// and misses of caches and branches. Two events pair only if they count the same code on the same
// unit, so "instructions:u" goes with "cycles:uP" but not with "cycles".
#pragma once
#include "analysis/measure.h"

typedef struct {
  const Measure *items; // Ratios: "IPC", "cache-miss%", "L1-dcache-load-miss%:u" and the like.
  size_t count;
} Rates;

Rates counter_rates(Arena *arena, const Profile *profile);
