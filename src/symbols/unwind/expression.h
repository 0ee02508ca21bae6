// The DWARF expressions of unwind data: those of linkage tables, realigned stacks, signal frames
// and hand-written assembly.
#pragma once
#include "symbols/unwind/step.h"

// Returns UNWIND_GOES_ON if `result` was found.
UnwindEnd expression_evaluate(const Recipe *recipe, const Registers *registers,
                              uint64_t frame_address, const StackMemory *stack, uint64_t *result);
