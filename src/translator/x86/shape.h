// Reduces what Zydis says of an instruction to what the translator acts on.
#pragma once
#include "translator/x86/decode.h"

#include <Zydis/Zydis.h>

Shape shape_of(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
               const ZydisDecodedInstruction *decoded, const uint8_t *bytes);
