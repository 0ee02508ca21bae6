#include "analysis/loops.h"

struct LoopFinder {
  Loops none;
};

LoopFinder *loop_finder_new(Arena *arena, const Graph *graph) {
  (void)graph;
  return arena_new(arena, 1, sizeof(LoopFinder));
}

const Loops *loops_of(LoopFinder *finder, FunctionId function) {
  (void)function;
  return &finder->none;
}

const Loop *loop_at(LoopFinder *finder, LocationId location) {
  (void)finder, (void)location;
  return NULL;
}
