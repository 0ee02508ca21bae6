#include "translator/cache/string_copies.h"

#include "translator/cache/emit.h"
#include "translator/host/journal.h"
#include "translator/x86/opcodes.h"

#include <string.h>

enum { MOVE_BYTES = 0xa4, MOVE_WORDS = 0xa5, HALF_SIZE_PREFIX = 0x66, REPEAT_PREFIX = 0xf3 };

static bool is_string_copy(const Instruction *instruction) {
  const Shape *shape = &instruction->shape;
  return (shape->opcode == MOVE_BYTES || shape->opcode == MOVE_WORDS) && !shape->modrm_offset &&
         memchr(instruction->bytes, REPEAT_PREFIX, shape->length) && !shape->has_short_address &&
         !shape->uses_gs;
}

static unsigned element_size_bits(const Instruction *instruction) {
  if (instruction->shape.opcode == MOVE_BYTES)
    return 0;
  if (instruction->shape.rex & REX_W)
    return 3;
  return memchr(instruction->bytes, HALF_SIZE_PREFIX, instruction->shape.length) ? 1 : 2;
}

void string_copy_write_before(Code *code, const Instruction *instruction) {
  if (is_string_copy(instruction))
    x86_op(code, STORE, RCX, AREA_FIELD(saved_rax));
}

void string_copy_write_after(Code *code, const Instruction *instruction, FunctionId function) {
  if (!is_string_copy(instruction))
    return;
  Slot slot = journal_new_slots(1);
  journal_add_string_copy((JournalStringCopy){instruction->address, function, slot});
  emit_save_r11(code);
  x86_op(code, LOAD, RCX, AREA_FIELD(saved_rax));
  x86_op(code, LOAD, R11, at_gs(slot));
  x86_op(code, LOAD_ADDRESS, R11, at_indexed(R11, RCX, element_size_bits(instruction), 0));
  x86_op(code, STORE, R11, at_gs(slot));
  x86_op(code, LOAD, R11, AREA_FIELD(saved_scratch));
  x86_load_constant(code, RCX, 0);
}
