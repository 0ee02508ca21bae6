// Derives a profile's graph from its stacks, exactly.
#pragma once
#include "model/profile.h"

// Each function returns the row that has a key, which it adds with zero figures if it is new.
typedef struct {
  void *context;
  size_t (*find_cost)(void *context, Cost cost);
  size_t (*find_call)(void *context, ThreadId thread, LocationId site, FunctionId callee);
} RowFinder;

// Fills `costs` and `calls`, which must be empty. The time follows the frames that each thread has.
// Where there are no call counts, a count of 1 only marks a call that is recursive.
void stack_graph_derive(Profile *profile, RowFinder finder);
