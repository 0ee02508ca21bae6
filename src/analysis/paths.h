// A profile's stacks with their costs added up over threads, in an order where each is followed by
// all that it leads to. So a subtree is a range, and its cost the difference of two running sums.
#pragma once
#include "analysis/whole_stacks.h"

// Stands for the calls that were merged past a recorder's limit.
#define MERGED_FUNCTION (UINT32_MAX - 1)
#define MERGED_NAME STR("[merged calls]")

typedef struct {
  int64_t calls;
  uint32_t parent, end; // Indices. `end` is one past its subtree.
  FunctionId function;  // Or an inlined call: see function_of_inline().
  bool is_folded;
} Path;

typedef struct Paths {
  const Profile *profile;
  Path *items; // The first is the empty stack.
  size_t count, width;
  int64_t *before; // By index, up to `count`, and by event: the self cost of all earlier paths.
  int64_t *merged; // By event: the cost in and under MERGED_FUNCTION.
} Paths;

// They live as long as the arena and the profile.
const Paths *paths_new(Arena *arena, const Profile *profile);

static inline FunctionId paths_function_of(const Stack *stack) {
  return stack->flags & STACK_IS_REMAINDER ? MERGED_FUNCTION : stack->function;
}

// Adds the self costs of the paths from `first` up to `end`.
static inline void paths_add_range(const Paths *paths, uint32_t first, uint32_t end, int64_t *sum) {
  const int64_t *low = paths->before + first * paths->width;
  const int64_t *high = paths->before + end * paths->width;
  for (size_t event = 0; event < paths->width; event++)
    sum[event] += high[event] - low[event];
}
