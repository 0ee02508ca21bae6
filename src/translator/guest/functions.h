// Which function an address belongs to. The recorder supplies bounds from symbols
// and unwind tables. Code outside them starts a function where it is called, and
// otherwise belongs to whichever function jumps to it. Needs the lock.
#pragma once
#include "translator/data/allocations.h"
#include "translator/guest/regions.h"
#include "translator/host/journal.h"

typedef struct {
  Slot depth; // How many frames it has on a thread's shadow stack.
  ImageId image;
  FunctionId kept_as;
  uint8_t watches; // As in its Bounds.
  uint8_t role;    // A FunctionRole.
  bool is_skipped;
  bool loads_stack_pointer;
  bool calls_elsewhere;    // It has made a call right after switching stacks.
  bool points_at_own_code; // So a store may change the very next instruction.
} Function;

typedef struct {
  const Region *region; // Null where nothing can execute.
  uint64_t end;         // Where the same answer stops holding.
  FunctionId function;
  bool is_bounded, is_stubs;
} Place;

enum { NO_FUNCTION = 0 };

void functions_init(void);

extern Function *functions;

static inline Function *function_get(FunctionId id) {
  return &functions[id];
}

// Says whether the translator itself makes every call to it, and sees every return.
static inline bool function_is_watched(FunctionId id) {
  return function_get(id)->watches || role_is_allocator(function_get(id)->role);
}

// Returns a new function with the same entry, which calls will find from now on.
FunctionId functions_replace(FunctionId old);

// Before a flush: returns the id that the function will have once they have restarted.
FunctionId functions_keep(FunctionId id);
void functions_restart(void);

// `from` is the function that jumps or returns there, or NO_FUNCTION for a call.
// Linkage stubs are always `from`'s.
Place place_of(uint64_t address, FunctionId from);

// Like place_of, where stubs too must have a function to run in.
FunctionId function_at(uint64_t address, FunctionId from);
