// Moves the cost of hidden functions to the visible call sites that led to them.
//
// A call into hidden code is charged its whole cost, which is exact. When that code calls
// visible code back, as qsort does, those calls are moved to the site instead of being
// charged. If several sites share such code, the graph does not say whose each callback was:
// it is then split in proportion to the calls' costs, and marked. Either way, the charges add
// up to exactly the cost that was moved.
#pragma once
#include "model/profile.h"

typedef struct {
  const bool *functions;      // Hidden, by id.
  const bool *kept_locations; // Optional: places in hidden functions that stay visible.
  bool wants_calls;           // Whether to fill `calls`.
} FoldRequest;

typedef struct {
  ThreadId thread;
  LocationId site;
  FunctionId callee; // The hidden function that the site calls.
  bool site_is_estimate;
  bool function_is_estimate; // The sum over the site's function is not exact either.
} Charge;

typedef struct {
  bool *moved_costs, *moved_calls; // By row: those that `charges` and `calls` replace.
  VEC(Charge) charges;
  VEC(Call) calls;
  Values charge_values, call_values;
} Fold;

#define AUTO_FOLD __attribute__((cleanup(fold_free)))

Fold fold_new(const Profile *profile, FoldRequest request);
void fold_free(Fold *fold);
