// The locks that threads waited for: for how long, who did, and what the holder was doing.
#pragma once
#include "analysis/wait_groups.h"

// One side of a lock's waits. Both lists divide the same time.
typedef struct {
  int64_t wait_ns; // The holders' is only what is known of them, and may be 0.
  WaitGroups stacks, sites;
  size_t thread_count;
} LockSide;

typedef struct {
  LockId id;
  const Lock *lock;
  Str name;
  LockSide waiters, holders; // The waiters' time is the lock's total.
  size_t lock_count;
} LockRow;

typedef struct {
  const Profile *profile; // Whose stacks these are.
  LockRow *items;         // The longest wait first. A lock with no waiter has no row.
  size_t count;
} LockRows;

LockRows locks_find(Arena *arena, const Profile *profile);

// The same, but mutexes that are waited for most at one place share a row, and so do read-write
// locks. It has the id and name of the one with the longest wait.
LockRows locks_find_by_place(Arena *arena, LockRows each);

// True of one that has no variable, and is named as in "mutex at 0x5618e2c0".
bool lock_name_has_kind(const LockRow *row);

// Whether waiting for it is being kept out, rather than having nothing to do.
static inline bool lock_is_exclusion(const Lock *lock) {
  return lock->kind == LOCK_MUTEX || lock->kind == LOCK_READ_WRITE;
}
