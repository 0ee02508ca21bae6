// Runs the instructions that encode.h writes, one at a time, on a copy of the
// registers. A signal handler finishes a counting sequence this way: a single step
// on the processor takes over ten microseconds in a virtual machine.
#pragma once
#include "translator/x86/encode.h"

typedef struct {
  uint64_t registers[REGISTER_COUNT];
  uint64_t pc, flags, gs_base;
  // Other memory is the program's, and might fault. It is only ever compared.
  bool (*is_own_memory)(uint64_t address, uint64_t gs_base);
} Machine;

// The instruction must be the translator's, not a copy of the program's.
// Returns false, having changed nothing, for an instruction that it does not know.
bool interpret_one(Machine *machine);
