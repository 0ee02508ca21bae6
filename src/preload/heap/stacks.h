// Finds the stack of an allocation, and a number by which the recorder knows it.
//
// Most of a stack is as at the thread's last allocation. Checking that takes a few independent
// loads a frame, where unwinding takes a chain of dependent ones.
#pragma once
#include "preload/heap/outlet.h"

// Where a function of the allocator was called.
typedef struct {
  const uintptr_t *return_slot;
  uintptr_t frame_pointer;
} Caller;

typedef struct Stacks Stacks;

// Returns null if there is no memory. Takes over one that an ended thread has left, if it can.
Stacks *stacks_open(void);

// For a thread with a new ring, or after a library was unloaded: all numbers are forgotten.
void stacks_reset(Stacks *stacks, uint64_t salt);

uint32_t stacks_find(Stacks *stacks, Outlet *outlet, Caller caller);
