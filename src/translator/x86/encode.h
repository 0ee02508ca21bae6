// Writes the few x86-64 instructions that the translator adds of its own.
// Nothing here checks for room: the code cache does, once for each block.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  REGISTER_COUNT,
  NO_REGISTER = REGISTER_COUNT,
} Register;

// The low four bits of a conditional jump's opcode. Flipping bit 0 negates one.
typedef enum { IF_EQUAL = 0x4, IF_NOT_EQUAL = 0x5, IF_ABOVE = 0x7, ALWAYS = 0x10 } Condition;

enum { JUMP_SIZE = 5, CACHE_LINE = 64 };

typedef struct {
  uint8_t *at;
} Code;

typedef enum {
  OPERAND_REGISTER,
  OPERAND_BASED,
  OPERAND_GS,
  OPERAND_NEAR,
  OPERAND_INDEXED,
  OPERAND_GS_BASED,
  OPERAND_GS_INDEXED,
} OperandKind;

typedef struct {
  uint8_t kind, base, index, scale_bits;
  int64_t offset;
} Operand;

static inline Operand in_register(Register name) {
  return (Operand){.kind = OPERAND_REGISTER, .base = name};
}

static inline Operand at_base(Register base, int64_t offset) {
  return (Operand){.kind = OPERAND_BASED, .base = base, .offset = offset};
}

// Either register may be NO_REGISTER.
static inline Operand at_indexed(Register base, Register index, unsigned scale_bits,
                                 int64_t offset) {
  if (index == NO_REGISTER && base != NO_REGISTER)
    return at_base(base, offset);
  return (Operand){OPERAND_INDEXED, base, index, scale_bits, offset};
}

static inline Operand at_gs(size_t offset) {
  return (Operand){.kind = OPERAND_GS, .base = NO_REGISTER, .offset = (int64_t)offset};
}

static inline Operand at_gs_plus(Register base, size_t offset) {
  return (Operand){.kind = OPERAND_GS_BASED, .base = base, .offset = (int64_t)offset};
}

static inline Operand at_gs_indexed(Register index, unsigned scale_bits, size_t offset) {
  return (Operand){OPERAND_GS_INDEXED, NO_REGISTER, index, scale_bits, (int64_t)offset};
}

// `address` must lie within 2 GiB of the code.
static inline Operand at_near(const void *address) {
  return (Operand){.kind = OPERAND_NEAR, .base = NO_REGISTER, .offset = (int64_t)address};
}

static inline bool fits_32_bits(int64_t value) {
  return value == (int32_t)value;
}

// Instructions with a register and an operand, all 64 bits wide.
typedef enum {
  ADD_TO_OPERAND = 0x01,
  ADD_TO_REGISTER = 0x03,
  AND_TO_REGISTER = 0x23,
  SUBTRACT_FROM_OPERAND = 0x29,
  SUBTRACT_FROM_REGISTER = 0x2b,
  COMPARE = 0x3b,
  EXCHANGE = 0x87,
  STORE = 0x89,
  LOAD = 0x8b,
  LOAD_ADDRESS = 0x8d,
} Opcode;

void x86_op(Code *code, Opcode opcode, Register name, Operand operand);
void x86_op_32(Code *code, Opcode opcode, Register name, Operand operand);
void x86_add_rax_keeping_flags(Code *code, Register name);

void x86_byte(Code *code, uint8_t byte);
void x86_bytes(Code *code, const void *bytes, size_t size);
void x86_int32(Code *code, int32_t value);
void x86_nops(Code *code, size_t size);

void x86_load_constant(Code *code, Register name, uint64_t value);
void x86_store_constant(Code *code, Operand operand, int32_t value);
void x86_add_constant(Code *code, Operand operand, int32_t value);
void x86_add_to_byte(Code *code, Operand operand, int8_t value);
void x86_and_constant(Code *code, Operand operand, int32_t value);
void x86_compare_constant(Code *code, Operand operand, int32_t value);
// `size` is 1 or 4.
void x86_compare_bytes(Code *code, Operand operand, const uint8_t *bytes, size_t size);
void x86_push_register(Code *code, Register name);
void x86_push_constant(Code *code, int32_t value);
void x86_push(Code *code, Operand operand);
void x86_jump_through(Code *code, Operand operand);
void x86_pop(Code *code, Operand operand);
void x86_exchange_with_rax(Code *code, Register name);
void x86_return(Code *code, uint16_t popped);

// For rax to rdi only. It keeps the flags.
void x86_keep_low_16_bits(Code *code, Register name);

// eax = (the low half of `source` * factor) >> shift
void x86_hash_to_eax(Code *code, Register source, int32_t factor, uint8_t shift);

// Of the low half. The highest bits are then anything, and so are the flags. For rax to rdi only.
void x86_shift_right(Code *code, Register destination, Register source, uint8_t count,
                     bool has_bmi2);

// The arithmetic flags to ax, and back, which clobbers al.
void x86_flags_to_ax(Code *code);
void x86_flags_from_ax(Code *code);
uint64_t x86_merge_flags(uint64_t flags, uint64_t ax);

// Each returns its displacement, placed within one cache line so that x86_patch
// is atomic for threads that are running the code. `target` may be null until then.
uint8_t *x86_jump(Code *code, Condition condition, const uint8_t *target);
uint8_t *x86_call(Code *code, const uint8_t *target);
void x86_patch(uint8_t *displacement, const uint8_t *target);

// A forward jump of under 128 bytes, to where x86_land is then called.
uint8_t *x86_skip(Code *code, Condition condition);
uint8_t *x86_skip_if_rcx_zero(Code *code);
void x86_land(const Code *code, uint8_t *skip);
