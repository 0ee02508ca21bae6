// Tells vector, floating-point, division and string instructions from the plain ones. The
// translator is built with this file too.
#pragma once
#include "model/instruction_class.h"

#include <Zydis/Zydis.h>

// Anything else is plain, jumps and calls included.
InstructionClass arithmetic_class(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
                                  const ZydisDecodedInstruction *decoded);
