#include "translator/x86/segment.h"

#include "translator/x86/opcodes.h"
#include "translator/x86/relocate.h"

enum { PREFIX_EVEX = 0x62 };

static void load_offset(Code *code, const Instruction *instruction, Register destination) {
  if (instruction->shape.has_short_address)
    x86_byte(code, PREFIX_ADDRESS_SIZE);
  relocate_operand(code, instruction, LOAD_ADDRESS, destination);
}

// AVX-512 scales a displacement of one byte by the operand's size, and `lea` does not. So the
// instruction keeps it, and the byte that ends the `lea` is cleared.
static bool keeps_displacement(const Instruction *instruction) {
  const Shape *shape = &instruction->shape;
  return instruction->bytes[shape->prefix_count] == PREFIX_EVEX &&
         instruction->bytes[shape->modrm_offset] >> 6 == MODE_DISPLACEMENT_8;
}

// destination = the program's GS base + the operand's offset. Nothing here can fault.
static void load_address(Code *code, const Instruction *instruction, Register destination,
                         SegmentPlaces places) {
  if (instruction->shape.is_rip_relative)
    x86_load_constant(code, destination, instruction_operand_address(instruction));
  else
    load_offset(code, instruction, destination);
  if (keeps_displacement(instruction))
    code->at[-1] = 0;
  x86_op(code, STORE, RAX, places.second_save);
  x86_op(code, LOAD, RAX, places.base);
  x86_add_rax_keeping_flags(code, destination);
  x86_op(code, LOAD, RAX, places.second_save);
}

// rdgsbase and wrgsbase
static void move_base(Code *code, const Instruction *instruction, SegmentPlaces places) {
  enum { EXTENSION_READ_GS_BASE = 1 };
  uint8_t modrm_byte = instruction->bytes[instruction->shape.modrm_offset];
  Register name = (modrm_byte & 7) | (instruction->shape.rex & REX_B ? R8 : 0);
  Opcode direction = (modrm_byte >> 3 & 7) == EXTENSION_READ_GS_BASE ? LOAD : STORE;
  if (instruction->shape.rex & REX_W) {
    x86_op(code, direction, name, places.base);
    return;
  }
  if (direction == STORE)
    x86_store_constant(code, places.base, 0);
  x86_op_32(code, direction, name, places.base);
}

Register segment_relocate(Code *code, const Instruction *instruction, SegmentPlaces places) {
  const Shape *shape = &instruction->shape;
  const uint8_t *bytes = instruction->bytes;
  if (bytes[shape->modrm_offset] >> 6 == MODE_REGISTER) {
    move_base(code, instruction, places);
    return NO_REGISTER;
  }
  Register borrowed = relocate_unused_register(instruction);
  x86_op(code, STORE, borrowed, places.save);
  load_address(code, instruction, borrowed, places);
  for (size_t i = 0; i < shape->modrm_offset; i++) {
    bool is_spent = bytes[i] == PREFIX_GS || bytes[i] == PREFIX_ADDRESS_SIZE;
    x86_byte(code, i < shape->prefix_count && is_spent ? PREFIX_DS : bytes[i]);
  }
  bool has_displacement = keeps_displacement(instruction);
  x86_byte(code, modrm(has_displacement ? MODE_DISPLACEMENT_8 : MODE_NO_DISPLACEMENT,
                       bytes[shape->modrm_offset] >> 3, borrowed));
  size_t kept =
      (shape->immediate_offset ? shape->immediate_offset : shape->length) - has_displacement;
  x86_bytes(code, bytes + kept, shape->length - kept);
  x86_op(code, LOAD, borrowed, places.save);
  return borrowed;
}

void segment_relocate_target(Code *code, const Instruction *instruction, Register destination,
                             SegmentPlaces places) {
  load_address(code, instruction, destination, places);
  x86_op(code, LOAD, destination, at_base(destination, 0));
}
