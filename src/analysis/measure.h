// What a figure counts: one event, a weighted sum of events, or the ratio of two such sums.
// A sum can be taken of any row of values, so a derived event needs no table of its own.
#pragma once
#include "model/profile.h"

typedef struct {
  EventId event;
  int64_t factor;
} Term;

typedef struct {
  const Term *terms;
  size_t count;
  uint32_t decimals;
} Sum;

typedef struct {
  Str name, unit, description, formula;
  Sum sum;
  Sum divisor; // Has terms only for a ratio, which does not add up and has no share of a total.
} Measure;

enum { RATIO_DECIMALS = 4 };

// What estimated cycles add to an instruction's one.
enum { MISPREDICTION_CYCLES = 10, FIRST_LEVEL_MISS_CYCLES = 10, LAST_LEVEL_MISS_CYCLES = 100 };

Measure measure_of_event(Arena *arena, const Profile *profile, EventId event);

static inline bool measure_is_ratio(const Measure *measure) {
  return measure->divisor.count;
}

static inline uint32_t measure_decimals(const Measure *measure) {
  return measure_is_ratio(measure) ? RATIO_DECIMALS : measure->sum.decimals;
}

// Both take a value for each event. A ratio is 0 where it is not defined.
int64_t measure_value(const Measure *measure, const int64_t *values);
bool measure_is_defined(const Measure *measure, const int64_t *values);
