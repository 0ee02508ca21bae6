#include "translator/cache/self_writes.h"

#include "translator/guest/thread.h"
#include "translator/x86/address.h"

static bool is_near(const Instruction *instruction, uint64_t address) {
  return address - instruction->address < WINDOW_SIZE;
}

// With the registers as they are now, which is right if the block runs next and leaves them alone.
static uint64_t likely_store_address(const Instruction *store) {
  const Thread *thread = thread_current();
  if (!store->shape.modrm_offset)
    return thread->registers[RDI];
  return address_named(store->bytes + store->shape.modrm_offset, store->shape.rex,
                       thread->registers)
      .value;
}

static bool points_at_own_code(const Draft *draft, const Instruction *instruction) {
  const Shape *shape = &instruction->shape;
  if (shape->is_rip_relative)
    return (shape->is_wide_lea || shape->may_store) &&
           is_near(instruction, instruction_operand_address(instruction));
  if (shape->may_store)
    return is_near(instruction, likely_store_address(instruction));
  // An address in a register may be of the code before, with a displacement to follow.
  return draft_is_call_for_address(draft, instruction) ||
         (shape->flow == FLOW_NEXT &&
          is_near(instruction, instruction_immediate(instruction) + WINDOW_SIZE / 2));
}

bool self_writes_end_block(const Draft *draft, Function *function) {
  const Instruction *last = &draft->instructions[draft->count - 1];
  function->points_at_own_code |= points_at_own_code(draft, last);
  return function->points_at_own_code && last->shape.may_store;
}
