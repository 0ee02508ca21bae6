// Counts the bytes that each `rep movs` moves, since it counts as one instruction however many
// they are. If a signal interrupts one, only what it moves afterwards is counted.
//
//   mov  %rcx, saved_rax
//   rep movs                   leaves rcx 0
//   mov  %r11, saved_scratch
//   mov  saved_rax, %rcx
//   mov  slot, %r11
//   lea  (%r11,%rcx,SIZE), %r11
//   mov  %r11, slot
//   mov  saved_scratch, %r11
//   mov  $0, %ecx
//
// The first store may be repeated or left unused, as a capture for simulation may. So a signal can
// be delivered from within the instruction itself, and single-steps only through the rest.
#pragma once
#include "translator/guest/functions.h"
#include "translator/x86/decode.h"
#include "translator/x86/encode.h"

// Both write nothing for any other instruction.
void string_copy_write_before(Code *code, const Instruction *instruction);
void string_copy_write_after(Code *code, const Instruction *instruction, FunctionId function);
