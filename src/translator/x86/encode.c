#include "translator/x86/encode.h"

#include "translator/x86/opcodes.h"

#include <assert.h>
#include <string.h>

typedef int32_t UnalignedInt32 __attribute__((aligned(1), may_alias));

static bool fits_8_bits(int64_t value) {
  return value == (int8_t)value;
}

void x86_byte(Code *code, uint8_t byte) {
  *code->at++ = byte;
}

void x86_bytes(Code *code, const void *bytes, size_t size) {
  memcpy(code->at, bytes, size);
  code->at += size;
}

void x86_int32(Code *code, int32_t value) {
  x86_bytes(code, &value, sizeof value);
}

void x86_nops(Code *code, size_t size) {
  enum { LONGEST = 4 };
  while (size) {
    size_t length = size < LONGEST ? size : LONGEST;
    for (size_t i = 1; i < length; i++)
      x86_byte(code, PREFIX_OPERAND_SIZE);
    x86_byte(code, OPCODE_NOP);
    size -= length;
  }
}

static void encode_based(Code *code, unsigned field, Register base, int64_t offset) {
  // Without a displacement, rbp's number means "relative to rip".
  unsigned mode = offset == 0 && (base & 7) != RBP ? MODE_NO_DISPLACEMENT
                  : fits_8_bits(offset)            ? MODE_DISPLACEMENT_8
                                                   : MODE_DISPLACEMENT_32;
  x86_byte(code, modrm(mode, field, base));
  if ((base & 7) == RM_SIB)
    x86_byte(code, SIB_BASE_ONLY);
  if (mode == MODE_DISPLACEMENT_8)
    x86_byte(code, (uint8_t)offset);
  else if (mode == MODE_DISPLACEMENT_32)
    x86_int32(code, (int32_t)offset);
}

static void encode_indexed(Code *code, unsigned field, Operand operand) {
  bool has_base = operand.base != NO_REGISTER;
  bool is_short = has_base && fits_8_bits(operand.offset);
  unsigned mode = !has_base  ? MODE_NO_DISPLACEMENT
                  : is_short ? MODE_DISPLACEMENT_8
                             : MODE_DISPLACEMENT_32;
  x86_byte(code, modrm(mode, field, RM_SIB));
  // Here rsp's number means no index, and rbp's no base.
  x86_byte(code, modrm(operand.scale_bits, operand.index == NO_REGISTER ? RSP : operand.index,
                       has_base ? operand.base : RBP));
  if (is_short)
    x86_byte(code, (uint8_t)operand.offset);
  else
    x86_int32(code, (int32_t)operand.offset);
}

// `field` is a register or an opcode extension; `trailing` bytes of immediate will follow.
static inline void encode(Code *code, bool wide, uint8_t opcode, unsigned field, Operand operand,
                          int trailing) {
  if (operand.kind == OPERAND_GS || operand.kind == OPERAND_GS_BASED ||
      operand.kind == OPERAND_GS_INDEXED)
    x86_byte(code, PREFIX_GS);
  uint8_t rex = (wide ? REX_W : 0) | (field & R8 ? REX_R : 0) | (operand.index & R8 ? REX_X : 0) |
                (operand.base & R8 ? REX_B : 0);
  if (rex)
    x86_byte(code, REX | rex);
  x86_byte(code, opcode);
  switch ((OperandKind)operand.kind) {
  case OPERAND_INDEXED:
  case OPERAND_GS_INDEXED:
    encode_indexed(code, field, operand);
    break;
  case OPERAND_REGISTER:
    x86_byte(code, modrm(MODE_REGISTER, field, operand.base));
    break;
  case OPERAND_BASED:
  case OPERAND_GS_BASED:
    encode_based(code, field, operand.base, operand.offset);
    break;
  case OPERAND_GS:
    x86_byte(code, modrm(MODE_NO_DISPLACEMENT, field, RM_SIB));
    x86_byte(code, SIB_ABSOLUTE);
    x86_int32(code, (int32_t)operand.offset);
    break;
  case OPERAND_NEAR:
    x86_byte(code, modrm(MODE_NO_DISPLACEMENT, field, RM_RIP));
    x86_int32(code, (int32_t)(operand.offset - (int64_t)(code->at + sizeof(int32_t) + trailing)));
    break;
  }
}

void x86_op(Code *code, Opcode opcode, Register name, Operand operand) {
  encode(code, true, opcode, name, operand, 0);
}

void x86_op_32(Code *code, Opcode opcode, Register name, Operand operand) {
  encode(code, false, opcode, name, operand, 0);
}

// lea name, [rax + name]
void x86_add_rax_keeping_flags(Code *code, Register name) {
  x86_byte(code, REX | REX_W | (name >= R8 ? REX_R | REX_X : 0));
  x86_byte(code, LOAD_ADDRESS);
  x86_byte(code, modrm(MODE_NO_DISPLACEMENT, name, RM_SIB));
  x86_byte(code, modrm(0, name, RAX));
}

void x86_load_constant(Code *code, Register name, uint64_t value) {
  bool wide = value > UINT32_MAX;
  if (wide || name >= R8)
    x86_byte(code, REX | (wide ? REX_W : 0) | (name >= R8 ? REX_B : 0));
  x86_byte(code, OPCODE_MOVE_CONSTANT | (name & 7));
  x86_bytes(code, &value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void x86_store_constant(Code *code, Operand operand, int32_t value) {
  encode(code, true, OPCODE_STORE_CONSTANT, 0, operand, sizeof value);
  x86_int32(code, value);
}

static void arithmetic(Code *code, unsigned extension, Operand operand, int32_t value) {
  if (fits_8_bits(value)) {
    encode(code, true, OPCODE_ARITHMETIC_8, extension, operand, 1);
    x86_byte(code, (uint8_t)value);
  } else {
    encode(code, true, OPCODE_ARITHMETIC_32, extension, operand, sizeof value);
    x86_int32(code, value);
  }
}

void x86_add_constant(Code *code, Operand operand, int32_t value) {
  arithmetic(code, EXTENSION_ADD, operand, value);
}

void x86_add_to_byte(Code *code, Operand operand, int8_t value) {
  encode(code, false, OPCODE_ARITHMETIC_BYTE, EXTENSION_ADD, operand, sizeof value);
  x86_byte(code, (uint8_t)value);
}

void x86_and_constant(Code *code, Operand operand, int32_t value) {
  arithmetic(code, EXTENSION_AND, operand, value);
}

void x86_compare_constant(Code *code, Operand operand, int32_t value) {
  arithmetic(code, EXTENSION_COMPARE, operand, value);
}

void x86_compare_bytes(Code *code, Operand operand, const uint8_t *bytes, size_t size) {
  encode(code, false, size == 1 ? OPCODE_ARITHMETIC_BYTE : OPCODE_ARITHMETIC_32, EXTENSION_COMPARE,
         operand, (int)size);
  x86_bytes(code, bytes, size);
}

void x86_push_register(Code *code, Register name) {
  if (name >= R8)
    x86_byte(code, REX | REX_B);
  x86_byte(code, OPCODE_PUSH_REGISTER | (name & 7));
}

void x86_push_constant(Code *code, int32_t value) {
  x86_byte(code, OPCODE_PUSH_CONSTANT);
  x86_int32(code, value);
}

void x86_push(Code *code, Operand operand) {
  encode(code, false, OPCODE_GROUP_5, EXTENSION_PUSH, operand, 0);
}

void x86_jump_through(Code *code, Operand operand) {
  encode(code, false, OPCODE_GROUP_5, EXTENSION_JUMP, operand, 0);
}

void x86_pop(Code *code, Operand operand) {
  encode(code, false, OPCODE_POP, 0, operand, 0);
}

void x86_exchange_with_rax(Code *code, Register name) {
  x86_byte(code, REX | REX_W | (name >= R8 ? REX_B : 0));
  x86_byte(code, OPCODE_NOP | (name & 7));
}

void x86_return(Code *code, uint16_t popped) {
  x86_byte(code, OPCODE_RETURN_AND_POP);
  x86_bytes(code, &popped, sizeof popped);
}

void x86_keep_low_16_bits(Code *code, Register name) {
  const uint8_t movzx[] = {OPCODE_ESCAPE, OPCODE_ZERO_EXTEND_16, modrm(MODE_REGISTER, name, name)};
  x86_bytes(code, movzx, sizeof movzx);
}

static void shift_right(Code *code, Register name, uint8_t count) {
  encode(code, false, OPCODE_SHIFT, EXTENSION_SHIFT_RIGHT, in_register(name), sizeof count);
  x86_byte(code, count);
}

void x86_hash_to_eax(Code *code, Register source, int32_t factor, uint8_t shift) {
  encode(code, false, OPCODE_MULTIPLY_CONSTANT, RAX, in_register(source), sizeof factor);
  x86_int32(code, factor);
  shift_right(code, RAX, shift);
}

void x86_shift_right(Code *code, Register destination, Register source, uint8_t count,
                     bool has_bmi2) {
  if (has_bmi2) {
    const uint8_t rorx[] = {PREFIX_VEX_3, RORX_HEAD, modrm(MODE_REGISTER, destination, source),
                            count};
    x86_bytes(code, rorx, sizeof rorx);
  } else {
    x86_op(code, LOAD, destination, in_register(source));
    shift_right(code, destination, count);
  }
}

void x86_flags_to_ax(Code *code) {
  const uint8_t lahf_seto_al[] = {OPCODE_LAHF, OPCODE_ESCAPE, OPCODE_SETO,
                                  modrm(MODE_REGISTER, 0, RAX)};
  x86_bytes(code, lahf_seto_al, sizeof lahf_seto_al);
}

void x86_flags_from_ax(Code *code) {
  // 1 + 127 overflows and 0 + 127 does not; sahf then sets the other five.
  const uint8_t add_al_sahf[] = {OPCODE_ADD_AL, INT8_MAX, OPCODE_SAHF};
  x86_bytes(code, add_al_sahf, sizeof add_al_sahf);
}

uint64_t x86_merge_flags(uint64_t flags, uint64_t ax) {
  uint64_t arithmetic_flags = (ax >> 8 & FLAGS_IN_AH) | (ax & 1 ? FLAG_OVERFLOW : 0);
  return (flags & ~(uint64_t)FLAGS_ARITHMETIC) | arithmetic_flags;
}

static void align_displacement(Code *code, size_t opcode_size) {
  size_t offset = ((uintptr_t)code->at + opcode_size) % CACHE_LINE;
  if (offset > CACHE_LINE - sizeof(int32_t))
    x86_nops(code, CACHE_LINE - offset);
}

static uint8_t *finish_branch(Code *code, const uint8_t *target) {
  uint8_t *displacement = code->at;
  code->at += sizeof(int32_t);
  x86_patch(displacement, target ? target : code->at);
  return displacement;
}

uint8_t *x86_jump(Code *code, Condition condition, const uint8_t *target) {
  align_displacement(code, condition == ALWAYS ? 1 : 2);
  if (condition == ALWAYS) {
    x86_byte(code, OPCODE_JUMP);
  } else {
    x86_byte(code, OPCODE_ESCAPE);
    x86_byte(code, OPCODE_JUMP_IF | condition);
  }
  return finish_branch(code, target);
}

uint8_t *x86_call(Code *code, const uint8_t *target) {
  align_displacement(code, 1);
  x86_byte(code, OPCODE_CALL);
  return finish_branch(code, target);
}

void x86_patch(uint8_t *displacement, const uint8_t *target) {
  int64_t distance = target - (displacement + sizeof(int32_t));
  assert(fits_32_bits(distance));
  __atomic_signal_fence(__ATOMIC_RELEASE);
  *(volatile UnalignedInt32 *)displacement = (int32_t)distance;
}

uint8_t *x86_skip(Code *code, Condition condition) {
  x86_byte(code, condition == ALWAYS ? OPCODE_SHORT_JUMP : OPCODE_SHORT_JUMP_IF | condition);
  return code->at++;
}

uint8_t *x86_skip_if_rcx_zero(Code *code) {
  x86_byte(code, OPCODE_JUMP_IF_RCX_ZERO);
  return code->at++;
}

void x86_land(const Code *code, uint8_t *skip) {
  int64_t distance = code->at - (skip + 1);
  assert(fits_8_bits(distance));
  *skip = (uint8_t)distance;
}
