// Visits the entries below one DWARF entry in order, without recursion.
#pragma once
#include "base/vec.h"

#include <elfutils/libdw.h>

typedef struct {
  Dwarf_Die entry;
  uint32_t context; // What the walker chose when it entered this entry's parent.
} WalkStep;

// Zeroed, it is empty. Free `pending` afterwards.
typedef struct {
  VEC(WalkStep) pending;
  const void *last_visited;
} DwarfWalk;

// Makes the children of `entry` the next to be visited.
static inline void dwarf_walk_enter(DwarfWalk *walk, Dwarf_Die *entry, uint32_t context) {
  WalkStep step = {.context = context};
  if (dwarf_child(entry, &step.entry) == 0)
    VEC_PUSH(&walk->pending, step);
}

static inline bool dwarf_walk_next(DwarfWalk *walk, WalkStep *step) {
  while (walk->pending.count) {
    WalkStep *next = &walk->pending.items[walk->pending.count - 1];
    *step = *next;
    // A damaged sibling link can lead back among entries that were visited.
    bool is_new = (uintptr_t)step->entry.addr > (uintptr_t)walk->last_visited;
    if (!is_new || dwarf_siblingof(&step->entry, &next->entry) != 0)
      walk->pending.count--;
    if (is_new) {
      walk->last_visited = step->entry.addr;
      return true;
    }
  }
  return false;
}
