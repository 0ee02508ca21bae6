#include "translator/x86/relocate.h"

#include "translator/x86/opcodes.h"

#include <string.h>

static bool is_in_reach(const Code *code, uint64_t address) {
  int64_t distance = (int64_t)(address - (uint64_t)code->at);
  return fits_32_bits(distance) && fits_32_bits(distance - LONGEST_INSTRUCTION);
}

static unsigned register_field(const Instruction *instruction) {
  return instruction->bytes[instruction->shape.modrm_offset] >> 3 & 7;
}

// An instruction names at most two registers beside its memory operand. None with
// a RIP-relative operand uses rsi or rdi implicitly, and none that names both uses
// rbx. The prefix's B bit, which RIP ignores, stays and selects the upper eight.
Register relocate_unused_register(const Instruction *instruction) {
  unsigned named = 1U << register_field(instruction) | 1U << instruction->shape.vex_register;
  Register choice = !(named & 1U << RSI) ? RSI : !(named & 1U << RDI) ? RDI : RBX;
  return choice | (instruction->shape.rex & REX_B ? R8 : 0);
}

static void copy_with_operand(Code *code, const Instruction *instruction, uint8_t modrm_byte,
                              int32_t displacement) {
  uint8_t *modrm_at = code->at + instruction->shape.modrm_offset;
  x86_bytes(code, instruction->bytes, instruction->shape.length);
  *modrm_at = modrm_byte;
  memcpy(modrm_at + 1, &displacement, sizeof displacement);
}

Register relocate(Code *code, const Instruction *instruction, Operand save) {
  const Shape *shape = &instruction->shape;
  if (!shape->is_rip_relative) {
    x86_bytes(code, instruction->bytes, shape->length);
    return NO_REGISTER;
  }
  uint64_t address = instruction_operand_address(instruction);
  unsigned field = register_field(instruction);
  if (shape->is_wide_lea) {
    x86_load_constant(code, field | (shape->rex & REX_R ? R8 : 0), address);
    return NO_REGISTER;
  }
  if (is_in_reach(code, address)) {
    copy_with_operand(code, instruction, modrm(MODE_NO_DISPLACEMENT, field, RM_RIP),
                      (int32_t)(address - ((uint64_t)code->at + shape->length)));
    return NO_REGISTER;
  }
  Register borrowed = relocate_unused_register(instruction);
  x86_op(code, STORE, borrowed, save);
  x86_load_constant(code, borrowed, address);
  copy_with_operand(code, instruction, modrm(MODE_DISPLACEMENT_32, field, borrowed), 0);
  x86_op(code, LOAD, borrowed, save);
  return borrowed;
}

void relocate_operand(Code *code, const Instruction *instruction, Opcode opcode, Register name) {
  const Shape *shape = &instruction->shape;
  const uint8_t *operand = instruction->bytes + shape->modrm_offset;
  size_t end = shape->immediate_offset ? shape->immediate_offset : shape->length;
  x86_byte(code, REX | REX_W | (name >= R8 ? REX_R : 0) | (shape->rex & (REX_X | REX_B)));
  x86_byte(code, opcode);
  x86_byte(code, modrm(*operand >> 6, name, *operand));
  x86_bytes(code, operand + 1, end - shape->modrm_offset - 1);
}

void relocate_target(Code *code, const Instruction *instruction, Register destination) {
  const Shape *shape = &instruction->shape;
  if (shape->is_rip_relative) {
    uint64_t address = instruction_operand_address(instruction);
    bool is_near = is_in_reach(code, address);
    if (!is_near)
      x86_load_constant(code, destination, address);
    if (shape->has_fs_prefix)
      x86_byte(code, PREFIX_FS);
    x86_op(code, LOAD, destination, is_near ? at_near((void *)address) : at_base(destination, 0));
    return;
  }
  if (shape->has_fs_prefix)
    x86_byte(code, PREFIX_FS);
  if (shape->has_short_address)
    x86_byte(code, PREFIX_ADDRESS_SIZE);
  relocate_operand(code, instruction, LOAD, destination);
}
