// The calls among hidden functions, with each thread apart and each cycle as one knot.
#pragma once
#include "analysis/fold.h"
#include "base/buckets.h"

#define KNOT_NONE BUCKET_NONE

typedef struct {
  size_t knot_count; // A knot's number is greater than those of the knots that it calls.
  // By call row: the knots of its site and its callee, or KNOT_NONE for what stays visible.
  uint32_t *sources, *targets;
  Buckets entries; // By knot: the call rows that lead into it from elsewhere.
  int64_t *self;   // By knot and event.
} HiddenGraph;

// Sets `moved_costs` for each cost row that belongs to a knot.
HiddenGraph hidden_graph_new(Arena *arena, const Profile *profile, FoldRequest request,
                             bool *moved_costs);
