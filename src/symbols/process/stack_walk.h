// Unwinds whole stacks, and keeps count of how they ended.
#pragma once
#include "symbols/process/sites.h"

// Set `sites` and zero the rest.
typedef struct {
  Sites *sites;
  const FrameRule *guess; // For code without a file, of the machine that last wanted one.
  uint64_t ends[UNWIND_END_COUNT];
  uint64_t guessed_count; // Of stacks that were whole, but not by unwind data alone.
  WalkFacts last;
  Arena arena;
} StackWalker;

UnwindEnd stack_walk(StackWalker *walker, uint32_t process, Registers registers,
                     const StackMemory *stack, LocationIds *frames);

void stack_walk_warn(const StackWalker *walker, Profile *profile);
