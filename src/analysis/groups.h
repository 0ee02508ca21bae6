// Costs of any sets of locations: lines, files, classes, inlined functions.
//
// A group's inclusive cost is that of the instructions that ran at one of its locations, or
// under a call made from one, each counted once. That is exact unless a function runs both
// under the group and outside it and leads back into it, or a call from the group is recursive.
// Such a figure is marked as an estimate, and never exceeds the total or the inclusive cost of
// the functions that hold the group. With whole stacks, every figure is exact.
#pragma once
#include "analysis/graph.h"

typedef uint32_t GroupId;
typedef VEC(GroupId) GroupIds;

// Appends the groups that hold a location, if any; repeats do no harm. The first gets the self
// cost. Ids should be dense. The answer must not depend on the location's address.
typedef void Classify(void *context, const Location *location, GroupIds *groups);

typedef struct {
  int64_t *self, *inclusive; // By event.
  int64_t calls_in;          // From outside, to the functions that it holds whole.
  int64_t calls_out;         // Made from its locations.
  uint8_t estimates;
} GroupCost;

typedef struct {
  GroupCost *items; // By group, up to the greatest that `classify` gave.
  size_t count;
} GroupCosts;

// No group may hold a location outside the functions of `within`.
GroupCosts groups_measure(Arena *arena, const Graph *graph, FunctionList within, Classify *classify,
                          void *context);
