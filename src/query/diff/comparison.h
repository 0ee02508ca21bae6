// Two profiles side by side: the events that they share, and how each function and line changed.
#pragma once
#include "base/error.h"
#include "query/diff/pairing.h"
#include "query/rows.h"

// An event that both have, in one unit and with as many decimals.
typedef struct {
  Str name, unit;
  uint32_t decimals;
  EventId ids[SIDE_COUNT];
} CommonEvent;

typedef struct {
  CommonEvent *items; // In the new profile's order.
  size_t count;
} CommonEvents;

// Gives the events that are shared as many decimals in both. Fails if there is none.
bool common_events_find(Arena *arena, Profile *base, Profile *new, CommonEvents *events,
                        Error *error);

// Returns null if there is none of that name.
const CommonEvent *common_events_named(CommonEvents events, Str name);

// A function or a line. A side that lacks it has no row.
typedef struct {
  const Row *rows[SIDE_COUNT];
  const struct Inlining *inlining; // For a function that has a part in one.
} Change;

typedef struct {
  Change *items;
  size_t count;
} Changes;

typedef struct {
  Arena *arena;
  const Graph *graphs[SIDE_COUNT];
  CommonEvents events;
  Pairing pairing;
  Change *functions; // By PairId. Some have no row at all.
} Comparison;

// It lasts as long as the arena and the graphs.
Comparison comparison_new(Arena *arena, const Graph *base, const Graph *new, CommonEvents events);

// The event that samples stand for on both sides, such as time; or null. It says more than their
// count, which also follows the rate of sampling.
const CommonEvent *comparison_weight(const Comparison *comparison);

// The largest change in self cost first.
Changes comparison_functions(const Comparison *comparison, const CommonEvent *event);
void changes_sort(Changes changes, const CommonEvent *event);

// A figure of both sides.
typedef struct {
  int64_t of[SIDE_COUNT];
  int64_t noise; // How far chance alone may set sampled figures apart, 99 times in 100; or 0.
} Difference;

Difference comparison_total(const Comparison *comparison, const CommonEvent *event);
Difference comparison_self(const Comparison *comparison, const Change *change,
                           const CommonEvent *event);
Difference comparison_inclusive(const Comparison *comparison, const Change *change,
                                const CommonEvent *event);

static inline int64_t difference_change(Difference difference) {
  return value_difference(difference.of[SIDE_NEW], difference.of[SIDE_BASE]);
}

static inline bool difference_is_clear(Difference difference) {
  return value_magnitude(difference_change(difference)) > (uint64_t)difference.noise;
}

// The new row, or else the base's.
static inline const Row *change_row(const Change *change) {
  return change->rows[SIDE_NEW] ? change->rows[SIDE_NEW] : change->rows[SIDE_BASE];
}
