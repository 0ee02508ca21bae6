// Goes through a profile's stacks depth first, without recursion. Each is met twice: on the way
// down, and on the way back. STACK_EMPTY is first and last.
#pragma once
#include "model/profile.h"

typedef struct {
  const Stack *stacks;
  StackId *children, *siblings; // By stack: the next child to go to, and the one after itself.
  StackId at;
  bool has_begun, is_leaving;
} StackWalk;

static inline StackWalk stack_walk_new(Arena *arena, const Profile *profile) {
  size_t count = profile->stacks.count;
  StackWalk walk = {profile->stacks.items, arena_new(arena, count, sizeof(StackId)),
                    .siblings = arena_new(arena, count, sizeof(StackId))};
  for (StackId id = 1; id < count; id++) {
    walk.siblings[id] = walk.children[walk.stacks[id].parent];
    walk.children[walk.stacks[id].parent] = id;
  }
  return walk;
}

static inline bool stack_walk_next(StackWalk *walk, StackId *id) {
  if (walk->is_leaving && walk->at == STACK_EMPTY)
    return false;
  if (walk->is_leaving)
    walk->at = walk->stacks[walk->at].parent;
  StackId child = walk->children[walk->at];
  if (walk->has_begun && child) {
    walk->children[walk->at] = walk->siblings[child];
    walk->at = child;
  }
  walk->is_leaving = walk->has_begun && !child;
  walk->has_begun = true;
  *id = walk->at;
  return true;
}
