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
#ifdef __aarch64__
  uintptr_t stack_pointer; // On x86 it follows from the slot, and two words are quicker to pass.
#endif
} Caller;

// In the function that the program called.
#define OWN_FRAME ((const uintptr_t *)__builtin_frame_address(0))
#ifdef __aarch64__
#define CALLER ((Caller){OWN_FRAME + 1, *OWN_FRAME, CALLERS_STACK_POINTER})
#define STACK_POINTER_OF(caller) ((caller).stack_pointer)
#else
#define CALLER ((Caller){OWN_FRAME + 1, *OWN_FRAME})
#define STACK_POINTER_OF(caller) ((uintptr_t)((caller).return_slot + 1))
#endif

typedef struct Stacks Stacks;

// Returns null if there is no memory. Takes over one that an ended thread has left, if it can.
Stacks *stacks_open(void);

// For a thread with a new ring, or after a library was unloaded: all numbers are forgotten.
void stacks_reset(Stacks *stacks, uint64_t salt);

uint32_t stacks_find(Stacks *stacks, Outlet *outlet, Caller caller);
