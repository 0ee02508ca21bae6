// The GS base is the translator's, so the program's own lives in memory, and the
// instructions that use it are rewritten.
#pragma once
#include "translator/x86/decode.h"
#include "translator/x86/encode.h"

// Where the program's base is, and where two borrowed registers may be kept.
typedef struct {
  Operand base, save, second_save;
} SegmentPlaces;

// Like relocate and relocate_target, for an instruction that `uses_gs`.
Register segment_relocate(Code *code, const Instruction *instruction, SegmentPlaces places);
void segment_relocate_target(Code *code, const Instruction *instruction, Register destination,
                             SegmentPlaces places);
