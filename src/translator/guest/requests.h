// What a program asks of us with instructions that do nothing natively: those of quern.h, and
// Valgrind's client requests when we stand in for it. In a repeatable run, also the
// instructions that we answer in the processor's place.
#pragma once
#include "translator/guest/thread.h"
#include "translator/repeatable/instructions.h"
#include "translator/repeatable/repeatable.h"
#include "translator/x86/decode.h"

bool requests_check_bytes(const Region *region, const Instruction *instruction);

// For every instruction that is translated. Needs the lock.
static inline bool requests_is_one(const Region *region, const Instruction *instruction) {
  enum { LONG_NOP = 0x1f, EXCHANGE_OPCODE = 0x87 };
  if (is_repeatable && answered_request(instruction))
    return !answered_in_line(instruction);
  return instruction->shape.length > 2 &&
         (instruction->bytes[1] == LONG_NOP || instruction->bytes[1] == EXCHANGE_OPCODE) &&
         requests_check_bytes(region, instruction);
}

// Never 0.
uint32_t requests_code(const Instruction *instruction);

// With the thread at the next instruction, and without the lock.
void requests_run(Thread *thread, uint32_t code);
