// The code that counts, and that keeps the shadow stack. It leaves the program's
// stack alone, red zone included, and keeps the flags wherever they are live.
//
// Between emit_save_flags and emit_restore the thread is "saved": r11, rax and the
// flags are in its area, and all three are free.
//
// A call and its return switch rsp to the shadow stack and use a real call and
// ret there, so that the processor predicts returns as well as it does natively.
#pragma once
#include "translator/cache/cache.h"
#include "translator/guest/thread.h"

#define AREA_FIELD(name) at_gs(offsetof(ThreadArea, name))

// What an edge adds: one to its counter, and `instructions` to the running total.
typedef struct {
  Slot slot;
  int32_t instructions;
} Count;

// What an edge starts with, and must arrive with.
typedef struct {
  bool is_saved, flags_live;
} EdgeState;

// Writes the code that returns share.
void emit_init(void);

void emit_save_r11(Code *code);
void emit_save_flags(Code *code);
void emit_restore(Code *code, bool flags_live);

// Undoes the saving, in the translator.
void restore_saved_registers(uint64_t *rax, uint64_t *r11, uint64_t *flags, const ThreadArea *area);

// Pushes onto the program's stack, with one instruction that uses no register.
void emit_push_address(Code *code, uint64_t address);

void emit_count(Code *code, Count count, EdgeState state);

// With the return address pushed. Returns the displacement to point at the callee's prologue.
uint8_t *emit_call(Code *code, CallId call, int32_t instructions, EdgeState state);
void emit_prologue(Code *code, FunctionId function, bool flags_live);

// Must directly follow emit_call.
void emit_landing(Code *code, CallId call, bool flags_live);

// Goes on with the callee's frame open, unless it had one already.
void emit_tail_call(Code *code, CallId call, int32_t instructions, EdgeState state);

// Borrows r11 around the one instruction that can fault.
void emit_return(Code *code, Count count, uint16_t popped_arguments);

// Goes to `changed`, not saved, unless the program's code still equals `bytes`.
void emit_check(Code *code, uint64_t address, const uint8_t *bytes, size_t size,
                const uint8_t *changed);
