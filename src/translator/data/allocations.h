// Follows the program's calls to its allocator, for `count --data` or for `quern heap`. Only a
// thread's outermost such call counts: `new` is not also the `malloc` that it calls.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>

typedef struct {
  uint64_t return_slot;    // 0 unless a call is in progress.
  uint64_t return_address; // As it was: an unwinder puts its handler's address in the slot.
  uint64_t size, result_address;
  uint64_t given_block; // To `free` or `realloc`.
  FunctionRole role;

  uint64_t old_size; // These are for blocks.c.
  OwnerId owner, old_owner;
} Allocation;

struct Thread;

extern bool are_allocations_followed;

static inline bool role_is_allocator(FunctionRole role) {
  return role > ROLE_LIBRARY;
}

// For a thread at its `pc`, as it must be at each entry to an allocator and on each return from
// one. Needs the lock.
void allocations_follow(struct Thread *thread);
