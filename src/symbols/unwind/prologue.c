#include "symbols/unwind/prologue.h"

#include <Zydis/Zydis.h>
#include <limits.h>

enum { LONGEST_FUNCTION = 256 << 10 };

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister widest) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) == widest;
}

// Compilers add -128, which has a shorter encoding than subtracting 128.
static int64_t growth(const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands) {
  if (instruction->mnemonic == ZYDIS_MNEMONIC_PUSH)
    return instruction->stack_width / CHAR_BIT;
  if (instruction->operand_count < 2 || !is_register(&operands[0], ZYDIS_REGISTER_RSP) ||
      operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return 0;
  return instruction->mnemonic == ZYDIS_MNEMONIC_SUB   ? operands[1].imm.value.s
         : instruction->mnemonic == ZYDIS_MNEMONIC_ADD ? -operands[1].imm.value.s
                                                       : 0;
}

static bool varies_stack(const ZydisDecodedInstruction *instruction,
                         const ZydisDecodedOperand *operands) {
  return instruction->operand_count >= 2 && is_register(&operands[0], ZYDIS_REGISTER_RSP) &&
         (instruction->mnemonic == ZYDIS_MNEMONIC_AND ||
          (operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           !is_register(&operands[1], ZYDIS_REGISTER_RBP)));
}

FrameShape prologue_read(const ElfFile *file, uint64_t entry, uint64_t end) {
  bool is_64_bit = file->header.e_machine == EM_X86_64;
  if (!is_64_bit && file->header.e_machine != EM_386)
    return (FrameShape){.is_known = true, .may_grow = true};
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  int64_t size = 0;
  bool has_pointer = false, has_branched = false, may_grow = end - entry > LONGEST_FUNCTION;
  for (uint64_t at = entry; at < end && !(has_branched && may_grow); at += instruction.length) {
    Str code = elf_file_bytes(file, at);
    if (!code.size ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction, operands)))
      break;
    has_branched |= instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    may_grow |= varies_stack(&instruction, operands);
    size += has_pointer && !has_branched ? growth(&instruction, operands) : 0;
    has_pointer |= instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
                   is_register(&operands[0], ZYDIS_REGISTER_RBP) &&
                   is_register(&operands[1], ZYDIS_REGISTER_RSP);
  }
  return (FrameShape){size > 0 && size <= UINT32_MAX ? (uint32_t)size : 0, true,
                      may_grow || !has_pointer};
}
