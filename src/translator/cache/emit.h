// The code that counts, and that keeps the shadow stack. It leaves the program's
// stack alone, red zone included, and keeps the flags wherever they are live.
//
// A call and its return switch rsp to the shadow stack and use a real call and
// ret there, so that the processor predicts returns as well as it does natively.
// What these sequences cost follows their length far more than their latency.
#pragma once
#include "translator/cache/exits.h"

#define AREA_FIELD(name) at_gs(offsetof(ThreadArea, name))
#define AREA_EVENT(event) at_gs(offsetof(ThreadArea, events) + (event) * sizeof(uint64_t))

// What an edge adds: one to its counter, and `instructions` to the running total.
typedef struct {
  Slot slot;
  int32_t instructions;
} Count;

// What is in the thread's area in place of the program's registers, and so free to use.
typedef enum { SAVED_NOTHING, SAVED_RAX_AND_FLAGS, SAVED_R11_TOO } Saved;

// What an edge starts with, and whether it must arrive with the program's flags.
typedef struct {
  Saved saved;
  bool flags_live;
} EdgeState;

// Writes the code that returns share.
void emit_init(void);

void emit_save_r11(Code *code);
void emit_save_flags(Code *code);

// Frees rax and the flags, unless they are free already.
EdgeState emit_save(Code *code, EdgeState state);
void emit_restore(Code *code, EdgeState state);

// Undoes SAVED_R11_TOO, in the translator.
void restore_saved_registers(uint64_t *rax, uint64_t *r11, uint64_t *flags, const ThreadArea *area);

// Pushes onto the program's stack, with one instruction that uses no register.
void emit_push_address(Code *code, uint64_t address);

void emit_count(Code *code, Count count, EdgeState state);

// With the return address pushed. Returns the displacement to point at the callee's prologue.
uint8_t *emit_call(Code *code, CallId call, EdgeState state);
void emit_prologue(Code *code, FunctionId function, bool flags_live);

// Must directly follow emit_call. It ends with rax and the flags saved.
void emit_landing(Code *code, CallId call, uint64_t return_address);

// Goes on with the callee's frame open, unless it had one already.
void emit_tail_call(Code *code, CallId call, int32_t instructions, EdgeState state);

// Before a return that pops arguments: copies its address over the last of them, where the
// landing looks.
void emit_pop_arguments(Code *code, uint16_t size);

// With rax and the flags saved. Goes to `stray` if the stack pointer is not the top frame's.
void emit_return(Code *code, Count count, uint16_t popped_arguments, ExitId stray);

// Goes to `changed`, with nothing saved, unless the program's code still equals `bytes`.
void emit_check(Code *code, uint64_t address, const uint8_t *bytes, size_t size,
                const uint8_t *changed);
