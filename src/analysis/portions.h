// The part of each function that lies in each group: the first step in measuring groups.
#pragma once
#include "analysis/groups.h"

typedef struct {
  GroupId group;
  FunctionId function;
  uint32_t rows; // Of costs and calls.
  bool is_whole; // All of the function's rows are in the group.
  bool self_is_estimate;
} Portion;

typedef struct {
  size_t group_count;
  VEC(Portion) items;
  Values self;      // By portion: of the locations that have the group first.
  Values held;      // By portion: the self cost of all its locations.
  Buckets by_group; // Portions.
  Buckets calls;    // By portion: indices into `call_rows`.
  VEC(uint32_t) call_rows;
  Arena arena;
} Portions;

#define AUTO_PORTIONS __attribute__((cleanup(portions_free)))

Portions portions_new(const Graph *graph, FunctionList within, Classify *classify, void *context);
void portions_free(Portions *portions);
