// Moves the program's instructions to another address. They are copied, never
// encoded again, so whatever the processor has will run.
#pragma once
#include "translator/x86/decode.h"
#include "translator/x86/encode.h"

// Copies an instruction that does not branch. One whose RIP-relative operand is
// out of reach borrows a register, keeping its value at `save` meanwhile.
// Returns that register, or NO_REGISTER.
Register relocate(Code *code, const Instruction *instruction, Operand save);

// Loads the target of an indirect jump or call into `destination`.
void relocate_target(Code *code, const Instruction *instruction, Register destination);

// Writes another instruction with the same operand, which must not be RIP-relative.
void relocate_operand(Code *code, const Instruction *instruction, Opcode opcode, Register name);

// Returns a register that can stand for the instruction's memory operand.
Register relocate_unused_register(const Instruction *instruction);
