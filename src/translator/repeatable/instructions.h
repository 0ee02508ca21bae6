// The instructions whose results differ between runs or machines. In a repeatable run each is a
// request, which the translator answers in the processor's place.
#pragma once
#include "translator/cache/exits.h"
#include "translator/x86/decode.h"

// Codes of requests from here on are ours.
enum { FIRST_ANSWERED_REQUEST = 1 << 8 };

// Returns 0 for any other instruction.
uint32_t answered_request(const Instruction *instruction);

// Says whether the instruction reads the time stamp counter, and need not end its block.
bool answered_in_line(const Instruction *instruction);

// For such a one. `request` is taken only when the clock has fallen behind the thread's work.
void answered_translate(const Instruction *instruction, Exit request);

void answered_run(Thread *thread, uint32_t request);
