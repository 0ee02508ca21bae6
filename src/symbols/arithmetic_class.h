// Tells vector, floating-point, division and string instructions from the plain ones. The
// translator is built with this file too.
#pragma once
#include "model/instruction_class.h"

#include <Zydis/Zydis.h>

// A copy, a clearing or a mask of 16 bytes, which serves scalar and vector code alike. It is never
// stored.
enum { ARITHMETIC_AMBIGUOUS = INSTRUCTION_CLASS_COUNT };

// Anything else is plain, jumps and calls included.
InstructionClass arithmetic_class(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
                                  const ZydisDecodedInstruction *decoded);

// Makes each ambiguous class of consecutive instructions vector or plain, as the next instruction
// that tells is before any jump, or else the last.
void arithmetic_settle(uint8_t *classes, size_t count);
