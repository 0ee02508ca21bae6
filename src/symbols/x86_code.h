// Decodes stored x86-64 code, for those who read it after it ran.
#pragma once
#include "base/str_ends.h"
#include "model/profile.h"

#include <Zydis/Zydis.h>

typedef struct {
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

static inline ZydisDecoder x86_code_decoder(void) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return decoder;
}

// Fails if `address` lies outside the code, or no instruction is there.
static inline bool x86_code_decode(const Code *code, uint64_t address, Decoded *decoded) {
  ZydisDecoder decoder = x86_code_decoder();
  uint64_t offset = address - code->address;
  return offset < code->bytes.size &&
         ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes.data + offset,
                                             code->bytes.size - offset, &decoded->instruction,
                                             decoded->operands));
}

// What follows the endbr64 with which a function may begin.
static inline Str x86_code_after_landing_pad(Str bytes) {
  str_take_prefix(&bytes, STR("\xf3\x0f\x1e\xfa"));
  return bytes;
}
