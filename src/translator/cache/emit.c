#include "translator/cache/emit.h"

#include "translator/stacks/sequences.h"
#include "translator/stacks/tree.h"
#include "translator/x86/opcodes.h"

#include <string.h>

enum { WORD_SIZE = sizeof(uint64_t), FRAME_SIZE = sizeof(Frame) };

// Takes a return to another address than the call's, with the program's rsp in rax.
static const uint8_t *changed_return;

void emit_save_r11(Code *code) {
  x86_op(code, STORE, R11, AREA_FIELD(saved_scratch));
}

static void save_rax(Code *code) {
  x86_op(code, STORE, RAX, AREA_FIELD(saved_rax));
}

static void restore_rax(Code *code) {
  x86_op(code, LOAD, RAX, AREA_FIELD(saved_rax));
}

void emit_save_flags(Code *code) {
  save_rax(code);
  x86_flags_to_ax(code);
  x86_op(code, STORE, RAX, AREA_FIELD(saved_flags));
}

EdgeState emit_save(Code *code, EdgeState state) {
  if (state.saved == SAVED_NOTHING) {
    state.saved = SAVED_RAX_AND_FLAGS;
    (state.flags_live ? emit_save_flags : save_rax)(code);
  }
  return state;
}

static void restore_all_but_rax(Code *code, EdgeState state) {
  if (state.saved == SAVED_R11_TOO)
    x86_op(code, LOAD, R11, AREA_FIELD(saved_scratch));
  if (state.flags_live) {
    x86_op(code, LOAD, RAX, AREA_FIELD(saved_flags));
    x86_flags_from_ax(code);
  }
}

void emit_restore(Code *code, EdgeState state) {
  if (state.saved != SAVED_NOTHING) {
    restore_all_but_rax(code, state);
    restore_rax(code);
  }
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

// Keeping the flags takes a register, and lea in place of add.
static void add(Code *code, Operand counter, int32_t amount, Register to_keep_flags) {
  if (amount == 0)
    return;
  if (to_keep_flags == NO_REGISTER) {
    x86_add_constant(code, counter, amount);
  } else {
    x86_op(code, LOAD, to_keep_flags, counter);
    x86_op(code, LOAD_ADDRESS, to_keep_flags, at_base(to_keep_flags, amount));
    x86_op(code, STORE, to_keep_flags, counter);
  }
}

static void add_count(Code *code, Count count, Register to_keep_flags) {
  add(code, at_gs(count.slot), 1, to_keep_flags);
  add(code, AREA_FIELD(total), count.instructions, to_keep_flags);
}

void emit_count(Code *code, Count count, EdgeState state) {
  if (state.saved == SAVED_NOTHING && state.flags_live) {
    emit_save_r11(code);
    add_count(code, count, R11);
    x86_op(code, LOAD, R11, AREA_FIELD(saved_scratch));
  } else {
    add_count(code, count, NO_REGISTER);
    emit_restore(code, state);
  }
}

static Operand call_counter(CallId call, unsigned which) {
  return at_gs(journal->calls[call].slot + which);
}

static Operand callee_depth(CallId call) {
  return at_gs(function_get(journal->calls[call].callee)->depth);
}

static Operand event_at_entry(CallId call, EventKind event) {
  const JournalFunction *callee = &journal->functions[journal->calls[call].callee];
  return at_gs(journal_event_slot(callee->events_at_entry, event));
}

// Only a function's outermost frame needs these, so they are kept with the function.
static void note_events_at_entry(Code *code, CallId call) {
  EACH_EVENT (event, journal_events) {
    x86_op(code, LOAD, RAX, AREA_EVENT(event));
    x86_op(code, STORE, RAX, event_at_entry(call, event));
  }
}

// The frame has just been popped, and ends at `base`. Changes rax.
static void add_inclusive(Code *code, CallId call, Register base) {
  x86_op(code, LOAD, RAX, at_base(base, (int64_t)offsetof(Frame, total) - FRAME_SIZE));
  x86_op(code, SUBTRACT_FROM_REGISTER, RAX, AREA_FIELD(total));
  x86_op(code, SUBTRACT_FROM_OPERAND, RAX, call_counter(call, CALL_INCLUSIVE));
  EACH_EVENT (event, journal_events) {
    x86_op(code, LOAD, RAX, event_at_entry(call, event));
    x86_op(code, SUBTRACT_FROM_REGISTER, RAX, AREA_EVENT(event));
    x86_op(code, SUBTRACT_FROM_OPERAND, RAX,
           call_counter(call, journal_event_slot(CALL_EVENTS, event)));
  }
}

// Leaves in rax what the program's rsp would be after a return.
static void switch_to_shadow_stack(Code *code) {
  x86_op(code, LOAD_ADDRESS, RAX, at_base(RSP, WORD_SIZE));
  x86_op(code, LOAD, RSP, AREA_FIELD(top));
}

static void switch_back(Code *code) {
  x86_op(code, STORE, RSP, AREA_FIELD(top));
  x86_op(code, LOAD_ADDRESS, RSP, at_base(RAX, -WORD_SIZE));
}

uint8_t *emit_call(Code *code, CallId call, EdgeState state) {
  if (journal_events) {
    state = emit_save(code, state);
    x86_compare_constant(code, callee_depth(call), 0);
    uint8_t *is_recursive = x86_jump(code, IF_NOT_EQUAL, NULL);
    note_events_at_entry(code, call);
    x86_patch(is_recursive, code->at);
  }
  if (state.saved == SAVED_NOTHING)
    save_rax(code);
  else
    restore_all_but_rax(code, state);
  switch_to_shadow_stack(code);
  x86_push_register(code, RAX);
  x86_push(code, AREA_FIELD(total));
  return x86_call(code, NULL);
}

void emit_prologue(Code *code, FunctionId function, bool flags_live) {
  stack_sequences_open(code, function, flags_live);
  switch_back(code);
  add(code, at_gs(function_get(function)->depth), 1, flags_live ? RAX : NO_REGISTER);
  restore_rax(code);
}

static void return_to_landing(Code *code) {
  x86_return(code, FRAME_SIZE - WORD_SIZE);
}

static void check_return_address(Code *code, uint64_t expected) {
  if (fits_32_bits((int64_t)expected)) {
    x86_compare_constant(code, at_base(RAX, -WORD_SIZE), (int32_t)expected);
    x86_jump(code, IF_NOT_EQUAL, changed_return);
    return;
  }
  for (size_t half = 0; half < sizeof expected; half += sizeof(uint32_t)) {
    x86_compare_bytes(code, at_base(RAX, (int64_t)half - WORD_SIZE),
                      (const uint8_t *)&expected + half, sizeof(uint32_t));
    x86_jump(code, IF_NOT_EQUAL, changed_return);
  }
}

// Starts on the shadow stack, with the program's rsp in rax. Only a function's
// outermost frame adds to its inclusive cost.
void emit_landing(Code *code, CallId call, uint64_t return_address) {
  journal_set_landing(call, code->at);
  check_return_address(code, return_address);
  x86_op(code, STORE, RSP, AREA_FIELD(top));
  stack_sequences_close(code);
  x86_exchange_with_rax(code, RSP);
  x86_add_constant(code, callee_depth(call), -1);
  x86_jump(code, IF_NOT_EQUAL, cache.cold.at);
  add_inclusive(code, call, RAX);

  x86_add_constant(&cache.cold, call_counter(call, CALL_RECURSIVE), 1);
  x86_jump(&cache.cold, ALWAYS, code->at);
}

static void check_stack_pointer(Code *code, const uint8_t *unmatched) {
  x86_op(code, COMPARE, RAX, at_base(RSP, offsetof(Frame, stack_pointer)));
  x86_jump(code, IF_NOT_EQUAL, unmatched);
}

// The return that closes a tail call's frame also closes its parent's, unless a
// return address was pushed by hand: this landing goes straight on to the parent's.
static void emit_tail_landing(Code *code, CallId call) {
  journal_set_landing(call, code->at);
  x86_op(code, STORE, RSP, AREA_FIELD(top));
  stack_sequences_close(code);
  x86_store_constant(code, callee_depth(call), 0);
  x86_op(code, STORE, RAX, AREA_FIELD(saved_rsp));
  add_inclusive(code, call, RSP);
  x86_op(code, LOAD, RAX, AREA_FIELD(saved_rsp));
  check_stack_pointer(code, changed_return);
  return_to_landing(code);
}

void emit_tail_call(Code *code, CallId call, int32_t instructions, EdgeState state) {
  FunctionId callee = journal->calls[call].callee;
  state = emit_save(code, state);
  add_count(code, (Count){journal->calls[call].slot + CALL_COUNT, instructions}, NO_REGISTER);
  x86_compare_constant(code, callee_depth(call), 0);
  x86_jump(code, IF_NOT_EQUAL, cache.cold.at);
  note_events_at_entry(code, call);
  x86_store_constant(code, callee_depth(call), 1);
  switch_to_shadow_stack(code);
  x86_push_register(code, RAX);
  x86_push(code, AREA_FIELD(total));
  uint8_t *over_landing = x86_call(code, NULL);
  emit_tail_landing(code, call);
  x86_patch(over_landing, code->at);
  stack_sequences_open(code, callee, false);
  switch_back(code);

  if (stacks_are_on()) {
    switch_to_shadow_stack(&cache.cold);
    stack_sequences_jump(&cache.cold, callee);
    switch_back(&cache.cold);
  }
  x86_add_constant(&cache.cold, call_counter(call, CALL_RECURSIVE), 1);
  x86_jump(&cache.cold, ALWAYS, code->at);
  emit_restore(code, state);
}

void emit_pop_arguments(Code *code, uint16_t size) {
  x86_pop(code, at_base(RSP, size - WORD_SIZE));
  x86_op(code, LOAD_ADDRESS, RSP, at_base(RSP, -WORD_SIZE));
}

// This checks the stack pointer, and the landing checks the address.
void emit_return(Code *code, Count count, uint16_t popped_arguments, ExitId stray) {
  Operand after_arguments = at_base(RAX, popped_arguments);
  const uint8_t *unmatched = cache.cold.at;
  x86_op(&cache.cold, LOAD_ADDRESS, RSP, after_arguments);
  exit_stub(stray);

  add_count(code, count, NO_REGISTER);
  switch_to_shadow_stack(code);
  check_stack_pointer(code, unmatched);
  if (popped_arguments)
    x86_op(code, LOAD_ADDRESS, RAX, after_arguments);
  return_to_landing(code);
}

void emit_init(void) {
  changed_return = cache.cold.at;
  x86_op(&cache.cold, LOAD, RSP, in_register(RAX));
  exit_stub(EXIT_ID_CHANGED_RETURN);
  stack_sequences_init();
}

void emit_check(Code *code, uint64_t address, const uint8_t *bytes, size_t size,
                const uint8_t *changed) {
  const uint8_t *differs = cache.cold.at;
  emit_restore(&cache.cold, (EdgeState){SAVED_R11_TOO, true});
  x86_jump(&cache.cold, ALWAYS, changed);

  emit_save_r11(code);
  emit_save_flags(code);
  x86_load_constant(code, R11, address);
  // Every load is aligned, as the program may have the alignment check on.
  for (size_t done = 0, piece = 1; done < size; done += piece) {
    bool is_word = (address + done) % sizeof(uint32_t) == 0 && size - done >= sizeof(uint32_t);
    piece = is_word ? sizeof(uint32_t) : 1;
    x86_compare_bytes(code, at_base(R11, (int64_t)done), bytes + done, piece);
    x86_jump(code, IF_NOT_EQUAL, differs);
  }
  emit_restore(code, (EdgeState){SAVED_R11_TOO, true});
}
