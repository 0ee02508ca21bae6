// What the two directions of reach.h share.
#pragma once
#include "analysis/reach.h"

typedef struct {
  Reach reach;
  const Graph *graph;
  int64_t *direct; // By place and event: the cost of the function's link to the anchor.
  Arena *arena;
} Walk;

static inline const Junction *junction_of(const Reach *reach, FunctionId function) {
  return &reach->flow->functions[function];
}

static inline const Links *links_onward(const Reach *reach, FunctionId function) {
  return &junction_of(reach, function)->links[reach->direction];
}

static inline const Links *links_back(const Reach *reach, FunctionId function) {
  return &junction_of(reach, function)->links[direction_opposite(reach->direction)];
}

// Carries the direct costs onward to every reached function.
void reach_spread(Walk *walk);

bool reach_is_exact_through(const Reach *reach, const Reached *from, const Link *link);

// Both complete a walk whose functions and direct costs have been found.
void reach_measure_below(Walk *walk);
void reach_measure_above(Walk *walk);
