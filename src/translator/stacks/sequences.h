// The code that keeps the tree in step with calls and returns. Each sequence starts and ends on the
// shadow stack, with the program's rsp in rax as emit.c has it there, and is empty unless stacks
// are on.
#pragma once
#include "translator/guest/functions.h"
#include "translator/x86/encode.h"

// Writes the code that they share.
void stack_sequences_init(void);

// Gives the frame that has just been pushed its node.
void stack_sequences_open(Code *code, FunctionId callee, bool flags_live);

// Charges the frame that has just been popped. Changes the flags.
void stack_sequences_close(Code *code);

// Goes on in `callee` within the top frame. Changes the flags.
void stack_sequences_jump(Code *code, FunctionId callee);
