#include "symbols/unwind/prologue.h"

#include <Zydis/Zydis.h>

enum { LONGEST_PROLOGUE = 64, BITS_PER_BYTE = 8 };

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister widest) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) == widest;
}

// Compilers add -128, which has a shorter encoding than subtracting 128.
static int64_t growth(const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands) {
  if (instruction->mnemonic == ZYDIS_MNEMONIC_PUSH)
    return instruction->stack_width / BITS_PER_BYTE;
  if (instruction->operand_count < 2 || !is_register(&operands[0], ZYDIS_REGISTER_RSP) ||
      operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return 0;
  return instruction->mnemonic == ZYDIS_MNEMONIC_SUB   ? operands[1].imm.value.s
         : instruction->mnemonic == ZYDIS_MNEMONIC_ADD ? -operands[1].imm.value.s
                                                       : 0;
}

uint64_t prologue_frame_size(const ElfFile *file, uint64_t entry) {
  bool is_64_bit = file->header.e_machine == EM_X86_64;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  int64_t size = 0;
  bool has_pointer = false;
  for (int i = 0; i < LONGEST_PROLOGUE && (is_64_bit || file->header.e_machine == EM_386); i++) {
    Str code = elf_file_bytes(file, entry);
    if (!code.size ||
        ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction, operands)) ||
        instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
      break;
    entry += instruction.length;
    size += has_pointer ? growth(&instruction, operands) : 0;
    has_pointer |= instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
                   is_register(&operands[0], ZYDIS_REGISTER_RBP) &&
                   is_register(&operands[1], ZYDIS_REGISTER_RSP);
  }
  return size > 0 ? (uint64_t)size : 0;
}
