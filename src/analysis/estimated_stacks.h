// Stacks for a profile that has none, from the estimated tree. Which path a cost lies on is a
// guess, but each function's paths add up to its self cost exactly, in every event.
#pragma once
#include "model/profile.h"

typedef struct {
  Stack *stacks; // Parents first, from STACK_EMPTY on.
  size_t count;
  int64_t *values; // By stack and event: its self cost.
} EstimatedStacks;

// They live as long as `arena`. The first event decides which paths are large enough to keep.
EstimatedStacks estimated_stacks_new(Arena *arena, const Profile *profile);
