// Stacks that say where each frame stands, as a sampler's do. They answer exactly what a graph
// cannot: which inlined calls are on a path, and what a line costs under recursion.
#pragma once
#include "model/profile.h"

// False without stacks, and if some are folded, merged or lack their locations.
bool whole_stacks_exist(const Profile *profile);

// Whether there are whole stacks that hold nothing but names, as some formats do.
bool whole_stacks_lack_lines(const Profile *profile);

// Where a function's id is expected, those past the last function stand for inlined calls.
static inline FunctionId function_of_inline(const Profile *profile, InlineId id) {
  return (FunctionId)profile->functions.count + id;
}

// INLINE_NONE for a real function, and for the marks above all ids.
static inline InlineId inline_of_function(const Profile *profile, FunctionId id) {
  size_t first = profile->functions.count;
  return id >= first && id - first < profile->inlines.count ? (InlineId)(id - first) : INLINE_NONE;
}

// The profile's stacks with a frame for each inlined call, where they are whole. All copies of an
// inlined function go by the id of the first.
typedef struct {
  const Stack *stacks; // Parents first.
  size_t count;
  const StackId *of_cost; // By row of `stack_costs`.
  const StackId *of_call; // The same, before the inlined calls that the cost is in.
} Unfolded;

Unfolded whole_stacks_unfold(Arena *arena, const Profile *profile);
