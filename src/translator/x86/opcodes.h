// Numbers from the x86-64 instruction set.
#pragma once
#include <stdint.h>

enum {
  PREFIX_FS = 0x64,
  PREFIX_GS = 0x65,
  PREFIX_DS = 0x3e,
  PREFIX_OPERAND_SIZE = 0x66,
  PREFIX_ADDRESS_SIZE = 0x67,
  PREFIX_VEX_2 = 0xc5,
  PREFIX_VEX_3 = 0xc4,
  REX = 0x40,
  REX_W = 8,
  REX_R = 4,
  REX_X = 2,
  REX_B = 1,
};

enum {
  OPCODE_ADD_AL = 0x04,
  OPCODE_ESCAPE = 0x0f,
  OPCODE_PUSH_REGISTER = 0x50,
  OPCODE_POP_REGISTER = 0x58,
  OPCODE_PUSH_CONSTANT = 0x68,
  OPCODE_MULTIPLY_CONSTANT = 0x69,
  OPCODE_SHORT_JUMP_IF = 0x70,
  OPCODE_JUMP_IF = 0x80, // After the escape.
  OPCODE_ARITHMETIC_BYTE = 0x80,
  OPCODE_ARITHMETIC_32 = 0x81,
  OPCODE_ARITHMETIC_8 = 0x83,
  OPCODE_POP = 0x8f,
  OPCODE_NOP = 0x90,
  OPCODE_SETO = 0x90, // After the escape.
  OPCODE_SAHF = 0x9e,
  OPCODE_LAHF = 0x9f,
  OPCODE_ZERO_EXTEND_16 = 0xb7, // After the escape.
  OPCODE_MOVE_CONSTANT = 0xb8,
  OPCODE_SHIFT = 0xc1,
  OPCODE_RETURN_AND_POP = 0xc2,
  OPCODE_STORE_CONSTANT = 0xc7,
  OPCODE_JUMP_IF_RCX_ZERO = 0xe3,
  OPCODE_CALL = 0xe8,
  OPCODE_JUMP = 0xe9,
  OPCODE_SHORT_JUMP = 0xeb,
  OPCODE_GROUP_5 = 0xff,
};

// What follows PREFIX_VEX_3 in a rorx of 32 bits among the first eight registers.
#define RORX_HEAD 0xe3, 0x7b, 0xf0

// What the ModRM byte's register field selects within a group of opcodes.
enum {
  EXTENSION_ADD = 0,
  EXTENSION_AND = 4,
  EXTENSION_JUMP = 4,
  EXTENSION_SHIFT_RIGHT = 5,
  EXTENSION_PUSH = 6,
  EXTENSION_COMPARE = 7,
};

enum { MODE_NO_DISPLACEMENT, MODE_DISPLACEMENT_8, MODE_DISPLACEMENT_32, MODE_REGISTER };
enum { RM_SIB = 4, RM_RIP = 5, SIB_BASE_ONLY = 0x24, SIB_ABSOLUTE = 0x25 };

static inline uint8_t modrm(unsigned mode, unsigned field, unsigned rm) {
  return (uint8_t)(mode << 6 | (field & 7) << 3 | (rm & 7));
}

// The three parts of a ModRM or SIB byte.
typedef struct {
  unsigned high, middle, low;
} Fields;

static inline Fields fields_of(uint8_t byte) {
  return (Fields){byte >> 6, byte >> 3 & 7, byte & 7};
}

enum {
  FLAGS_IN_AH = 0xd5, // Carry, parity, adjust, zero and sign.
  FLAG_TRAP = 0x100,
  FLAG_DIRECTION = 0x400,
  FLAG_OVERFLOW = 0x800,
  FLAG_RESUME = 0x10000,
  FLAG_ALIGNMENT_CHECK = 0x40000,
  FLAGS_ARITHMETIC = FLAGS_IN_AH | FLAG_OVERFLOW,
  FLAGS_AT_START = 0x202,
};
