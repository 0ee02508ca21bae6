// A profile's self costs, each with a path and a line, which is the only form that pprof knows.
//
// A sampler's stacks are so already. Otherwise each function's costs by line are shared among its
// paths, so that the sums by line and by path both stay as they are. Without stacks the paths are
// estimated too, and the sums by function and line are still exact.
#pragma once
#include "model/profile.h"

typedef struct {
  const Profile *profile;
  const Stack *stacks;
  size_t stack_count;
  bool is_shared_out; // A location then stands for its line, not for its address.
  VEC(StackCost) costs;
  Values values; // For each cost, by event.
  Arena arena;
} ExportPaths;

ExportPaths export_paths_new(const Profile *profile);
void export_paths_free(ExportPaths *paths);
