#include "translator/cache/commit.h"

#include "translator/cache/emit.h"
#include "translator/kernel/rseq.h"
#include "translator/x86/relocate.h"

// Leaves the address of the thread's `rseq_cs` in rcx and r11. The scratch slot is the
// instruction's.
static void save_and_find_word(Code *code) {
  x86_op(code, STORE, RCX, AREA_FIELD(saved_rax));
  x86_op(code, STORE, R11, AREA_FIELD(saved_flags));
  x86_op(code, LOAD, RCX, AREA_FIELD(rseq_word));
  x86_op(code, LOAD, R11, in_register(RCX));
}

static void restore(Code *code) {
  x86_op(code, LOAD, RCX, AREA_FIELD(saved_rax));
  x86_op(code, LOAD, R11, AREA_FIELD(saved_flags));
}

// A flush would take our descriptor from under the kernel, so it must not stay named.
static void clear_word_and_restore(Code *code) {
  uint8_t *has_no_area = x86_skip_if_rcx_zero(code);
  x86_store_constant(code, at_base(R11, 0), 0);
  x86_land(code, has_no_area);
  restore(code);
}

static struct rseq_cs *new_descriptor(void) {
  const uint64_t size = sizeof(struct rseq_cs);
  uint64_t room = WORD(cache_new_data(2 * size / sizeof(uint64_t)));
  return (struct rseq_cs *)((room + size - 1) & -size);
}

// Returns where the instruction itself ends, before any borrowed register is given back.
static uint64_t copy_instruction(Code *code, const Instruction *instruction) {
  uint8_t scrap[LONGEST_INSTRUCTION];
  Code giving_back = {scrap};
  Register borrowed = relocate(code, instruction, AREA_FIELD(saved_scratch));
  if (borrowed != NO_REGISTER)
    x86_op(&giving_back, LOAD, borrowed, AREA_FIELD(saved_scratch));
  return WORD(code->at) - (giving_back.at - scrap);
}

//          if the thread has no area, goto commit
//   start: exchange our descriptor with rseq_cs; if that was 0, goto abort
//  commit: the instruction
//     end: goto done
//   abort: leave for the program's abort address
//
// The abort stays within the instruction's code, so that a fault, which aborts too, is found there.
void commit_translate(const Instruction *instruction, Exit abort) {
  Code *code = &cache.hot;
  struct rseq_cs *ours = new_descriptor();
  bool may_borrow = instruction->shape.is_rip_relative;
  if (may_borrow)
    x86_op(code, STORE, relocate_unused_register(instruction), AREA_FIELD(saved_scratch));
  save_and_find_word(code);
  uint8_t *has_no_area = x86_skip_if_rcx_zero(code);
  x86_load_constant(code, RCX, WORD(ours));
  ours->start_ip = WORD(code->at);
  x86_op(code, EXCHANGE, RCX, at_base(R11, 0));
  uint8_t *was_cleared = x86_skip_if_rcx_zero(code);
  x86_land(code, has_no_area);
  restore(code);
  ours->post_commit_offset = copy_instruction(code, instruction) - ours->start_ip;
  uint8_t *done = x86_skip(code, ALWAYS);

  x86_land(code, was_cleared);
  x86_store_constant(code, at_base(R11, 0), 0);
  uint8_t *over_signature = x86_skip(code, ALWAYS);
  x86_int32(code, (int32_t)rseq_signature());
  ours->abort_ip = WORD(code->at);
  x86_land(code, over_signature);
  restore(code);
  if (may_borrow)
    x86_op(code, LOAD, relocate_unused_register(instruction), AREA_FIELD(saved_scratch));
  exit_get(exit_jump(code, ALWAYS, abort))->is_last = false;

  x86_land(code, done);
  save_and_find_word(code);
  clear_word_and_restore(code);
}
