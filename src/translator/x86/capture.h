// Stores a mask or vector register at an offset from the GS base. Each uses only the extensions
// that an instruction with such an operand needs itself.
#pragma once
#include "translator/x86/encode.h"

// Stores at least `bits`, within 8 bytes.
void capture_mask(Code *code, unsigned name, unsigned bits, size_t offset);

// Stores at least `size` bytes, within 64.
void capture_vector(Code *code, unsigned name, unsigned size, size_t offset);
