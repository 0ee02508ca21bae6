// What the translator needs to know of one instruction. Zydis decodes each shape
// of instruction once; the answer is remembered, so this needs the lock.
#pragma once
#include "model/instruction_class.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_INSTRUCTION = 15 };

typedef enum {
  FLOW_NEXT,
  FLOW_TRAP, // Always faults, as ud2 and hlt do.
  FLOW_JUMP,
  FLOW_BRANCH,
  FLOW_COUNTED_BRANCH, // loop and jrcxz, which have only a short form.
  FLOW_TRANSACTION,    // xbegin
  FLOW_CALL,
  FLOW_INDIRECT_JUMP,
  FLOW_INDIRECT_CALL,
  FLOW_RETURN,
  FLOW_SYSTEM_CALL,
  FLOW_REQUEST, // Does nothing natively: see guest/requests.h. Only a draft finds these.
  FLOW_UNSUPPORTED,
} Flow;

// All but the values of displacements and immediates. Offsets are 0 for absent parts.
typedef struct {
  uint16_t flags_read, flags_written; // Of the arithmetic flags; written means always.
  uint8_t length;
  uint8_t flow;
  uint8_t arithmetic; // An InstructionClass.
  uint8_t opcode, prefix_count;
  uint8_t modrm_offset, immediate_offset, immediate_size;
  uint8_t rex;          // Its W, R, X and B bits, also for VEX and EVEX.
  uint8_t vex_register; // The low three bits of the extra register that VEX and EVEX name.
  bool is_rip_relative : 1;
  bool is_wide_lea : 1;
  bool has_fs_prefix : 1;
  bool uses_gs : 1;
  bool has_short_address : 1;
  bool loads_stack_pointer : 1; // From anything but rsp and rbp, as a switch of stacks does.
  bool may_fault : 1;
  bool may_store : 1; // Other than on the stack.
} Shape;

typedef struct {
  uint64_t address;
  const uint8_t *bytes;
  Shape shape;
} Instruction;

typedef enum { DECODED, DECODE_NEEDS_MORE, DECODE_TOO_LONG, DECODE_INVALID } DecodeResult;

// Eight bytes from `bytes` must be readable, however few are `available`.
DecodeResult decode(const uint8_t *bytes, size_t available, uint64_t address,
                    Instruction *instruction);

static inline uint64_t instruction_end(const Instruction *instruction) {
  return instruction->address + instruction->shape.length;
}

int64_t instruction_immediate(const Instruction *instruction);

// Of a direct jump, branch or call.
static inline uint64_t instruction_target(const Instruction *instruction) {
  return instruction_end(instruction) + (uint64_t)instruction_immediate(instruction);
}

// The address that a RIP-relative operand names.
uint64_t instruction_operand_address(const Instruction *instruction);

InstructionClass instruction_class(const Instruction *instruction);
