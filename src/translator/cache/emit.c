#include "translator/cache/emit.h"

#include "translator/cache/exits.h"
#include "translator/x86/opcodes.h"

#include <string.h>

#define FRAME_FIELD(base, frame_offset, name)                                                      \
  at_base(base, (int64_t)(frame_offset) + (int64_t)offsetof(Frame, name))

enum { WORD_SIZE = sizeof(uint64_t), FRAME_SIZE = sizeof(Frame) };

static const uint8_t *plain_return, *unmatched_return;

void emit_save_r11(Code *code) {
  x86_op(code, STORE, R11, AREA_FIELD(saved_scratch));
}

static void restore_r11(Code *code) {
  x86_op(code, LOAD, R11, AREA_FIELD(saved_scratch));
}

static void take_flags(Code *code) {
  x86_op(code, STORE, RAX, AREA_FIELD(saved_rax));
  x86_flags_to_ax(code);
}

void emit_save_flags(Code *code) {
  take_flags(code);
  x86_op(code, STORE, RAX, AREA_FIELD(saved_flags));
}

static void restore_rax_and_flags(Code *code, bool flags_live) {
  if (flags_live) {
    x86_op(code, LOAD, RAX, AREA_FIELD(saved_flags));
    x86_flags_from_ax(code);
  }
  x86_op(code, LOAD, RAX, AREA_FIELD(saved_rax));
}

void emit_restore(Code *code, bool flags_live) {
  restore_rax_and_flags(code, flags_live);
  restore_r11(code);
}

void restore_saved_registers(uint64_t *rax, uint64_t *r11, uint64_t *flags,
                             const ThreadArea *area) {
  *rax = area->saved_rax;
  *r11 = area->saved_scratch;
  *flags = x86_merge_flags(*flags, area->saved_flags);
}

void emit_push_address(Code *code, uint64_t address) {
  if (fits_32_bits((int64_t)address))
    x86_push_constant(code, (int32_t)address);
  else
    x86_push(code, at_near(cache_constant(address)));
}

// Keeping the flags takes r11, and lea in place of add.
static void add(Code *code, Operand counter, int32_t amount, bool keeps_flags) {
  if (amount == 0)
    return;
  if (keeps_flags) {
    x86_op(code, LOAD, R11, counter);
    x86_op(code, LOAD_ADDRESS, R11, at_base(R11, amount));
    x86_op(code, STORE, R11, counter);
  } else {
    x86_add_constant(code, counter, amount);
  }
}

static void add_count(Code *code, Count count, bool keeps_flags) {
  add(code, at_gs(count.slot), 1, keeps_flags);
  add(code, AREA_FIELD(total), count.instructions, keeps_flags);
}

void emit_count(Code *code, Count count, EdgeState state) {
  bool keeps_flags = state.flags_live && !state.is_saved;
  if (keeps_flags)
    emit_save_r11(code);
  add_count(code, count, keeps_flags);
  if (state.is_saved)
    emit_restore(code, state.flags_live);
  else if (keeps_flags)
    restore_r11(code);
}

static Operand call_counter(CallId call, unsigned which) {
  return at_gs(journal->calls[call].slot + which);
}

static Operand callee_depth(CallId call) {
  return at_gs(function_get(journal->calls[call].callee)->depth);
}

// Leaves the program's rsp in r11, and a frame's last two fields on the shadow stack.
static uint8_t *begin_frame(Code *code, CallId call) {
  x86_op(code, LOAD, R11, in_register(RSP));
  x86_op(code, LOAD, RSP, AREA_FIELD(top));
  x86_push_constant(code, (int32_t)call);
  return x86_call(code, NULL);
}

static void end_frame(Code *code) {
  x86_push(code, AREA_FIELD(total));
  x86_op(code, STORE, RSP, AREA_FIELD(top));
  x86_op(code, LOAD, RSP, in_register(R11));
}

uint8_t *emit_call(Code *code, CallId call, int32_t instructions, EdgeState state) {
  if (!state.is_saved)
    emit_save_r11(code);
  add_count(code, (Count){journal->calls[call].slot + CALL_COUNT, instructions},
            state.flags_live && !state.is_saved);
  if (state.is_saved)
    restore_rax_and_flags(code, state.flags_live);
  return begin_frame(code, call);
}

void emit_prologue(Code *code, FunctionId function, bool flags_live) {
  x86_push_register(code, R11);
  x86_push(code, at_base(R11, 0));
  end_frame(code);
  add(code, at_gs(function_get(function)->depth), 1, flags_live);
  restore_r11(code);
}

// Pops the frame at `base` + `offset` and returns to its landing, with its cost in rax.
static void close_frame(Code *code, Register base, int offset) {
  x86_op(code, LOAD_ADDRESS, RSP, at_base(base, offset + FRAME_SIZE));
  x86_op(code, STORE, RSP, AREA_FIELD(top));
  x86_op(code, LOAD, RAX, AREA_FIELD(total));
  x86_op(code, SUBTRACT_FROM_REGISTER, RAX, FRAME_FIELD(RSP, -FRAME_SIZE, total));
  x86_op(code, LOAD_ADDRESS, RSP, FRAME_FIELD(RSP, -FRAME_SIZE, landing));
  x86_return(code);
}

// A landing starts saved, with the call's cost in rax and the program's rsp in r11.
// Only a function's outermost frame adds to its inclusive cost.
void emit_landing(Code *code, CallId call, bool flags_live) {
  x86_op(code, LOAD, RSP, in_register(R11));
  x86_add_constant(code, callee_depth(call), -1);
  x86_jump(code, IF_NOT_EQUAL, cache.cold.at);
  x86_op(code, ADD_TO_OPERAND, RAX, call_counter(call, CALL_INCLUSIVE));
  x86_add_constant(&cache.cold, call_counter(call, CALL_RECURSIVE), 1);
  x86_jump(&cache.cold, ALWAYS, code->at);
  emit_restore(code, flags_live);
}

// The new frame copies its parent's return address and stack pointer, so the one
// return closes both: its landing goes straight on to close the parent.
void emit_tail_call(Code *code, CallId call, int32_t instructions, EdgeState state) {
  bool takes_flags = state.is_saved || state.flags_live;
  if (!state.is_saved)
    emit_save_r11(code);
  if (!state.is_saved && state.flags_live)
    emit_save_flags(code);
  add_count(code, (Count){journal->calls[call].slot + CALL_COUNT, instructions}, false);
  x86_compare_constant(code, callee_depth(call), 0);
  uint8_t *recursive = x86_skip(code, IF_NOT_EQUAL);
  x86_store_constant(code, callee_depth(call), 1);
  uint8_t *open_frame = begin_frame(code, call);

  x86_store_constant(code, callee_depth(call), 0);
  x86_op(code, ADD_TO_OPERAND, RAX, call_counter(call, CALL_INCLUSIVE));
  close_frame(code, RSP, WORD_SIZE);

  x86_land(code, recursive);
  x86_add_constant(code, call_counter(call, CALL_RECURSIVE), 1);
  uint8_t *done = x86_skip(code, ALWAYS);

  x86_patch(open_frame, code->at);
  x86_push(code, FRAME_FIELD(RSP, 2 * WORD_SIZE, stack_pointer));
  x86_push(code, FRAME_FIELD(RSP, 3 * WORD_SIZE, return_address));
  end_frame(code);

  x86_land(code, done);
  if (takes_flags)
    restore_rax_and_flags(code, state.flags_live);
  restore_r11(code);
}

// Starts with the flags in ax and the return address in r11. A return that does
// not match the top frame leaves with its old rsp in rax.
static void match_return(Code *code, uint16_t popped_arguments) {
  Operand stack_after = at_base(RSP, WORD_SIZE + popped_arguments);
  const uint8_t *unmatched = cache.cold.at;
  x86_op(&cache.cold, LOAD, RAX, in_register(RSP));
  x86_op(&cache.cold, LOAD_ADDRESS, RSP, stack_after);
  x86_jump(&cache.cold, ALWAYS, unmatched_return);

  x86_op(code, STORE, RAX, AREA_FIELD(saved_flags));
  x86_op(code, LOAD, RAX, AREA_FIELD(top));
  x86_op(code, COMPARE, R11, FRAME_FIELD(RAX, 0, return_address));
  x86_jump(code, IF_NOT_EQUAL, unmatched);
  x86_op(code, COMPARE, RSP, FRAME_FIELD(RAX, 0, stack_pointer));
  x86_jump(code, IF_NOT_EQUAL, unmatched);
  x86_op(code, LOAD_ADDRESS, R11, stack_after);
  close_frame(code, RAX, 0);
}

void emit_return(Code *code, Count count, uint16_t popped_arguments) {
  emit_save_r11(code);
  x86_op(code, LOAD, R11, at_base(RSP, 0));
  take_flags(code);
  add_count(code, count, false);
  if (popped_arguments)
    match_return(code, popped_arguments);
  else
    x86_jump(code, ALWAYS, plain_return);
}

void emit_init(void) {
  unmatched_return = exit_stub(EXIT_ID_RETURN);
  plain_return = cache.hot.at;
  match_return(&cache.hot, 0);
}

void emit_check(Code *code, uint64_t address, const uint8_t *bytes, size_t size,
                const uint8_t *changed) {
  const uint8_t *differs = cache.cold.at;
  emit_restore(&cache.cold, true);
  x86_jump(&cache.cold, ALWAYS, changed);

  emit_save_r11(code);
  emit_save_flags(code);
  x86_load_constant(code, R11, address);
  // The last piece overlaps the one before, as the bytes after the block are not its own.
  size_t piece = size >= sizeof(uint32_t) ? sizeof(uint32_t) : 1;
  for (size_t done = 0; done < size; done += piece) {
    size_t offset = done + piece > size ? size - piece : done;
    x86_compare_bytes(code, at_base(R11, (int64_t)offset), bytes + offset, piece);
    x86_jump(code, IF_NOT_EQUAL, differs);
  }
  emit_restore(code, true);
}
