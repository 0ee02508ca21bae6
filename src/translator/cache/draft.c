#include "translator/cache/draft.h"

#include "translator/cache/self_writes.h"
#include "translator/guest/requests.h"
#include "translator/kernel/rseq.h"
#include "translator/simulation/simulation.h"

enum { MOST_CHECKED_INSTRUCTIONS = 24 };

// Counting each round of a loop this short would take longer than the round does.
enum { LONGEST_UNROLLED = 16, ROUNDS = 4 };

bool draft_is_call_for_address(const Draft *draft, const Instruction *instruction) {
  return instruction->shape.flow == FLOW_CALL && instruction_immediate(instruction) == 0 &&
         instruction_end(instruction) < draft->place.end;
}

static bool ends_block(const Draft *draft, const Instruction *instruction) {
  Flow flow = instruction->shape.flow;
  return flow != FLOW_NEXT && flow != FLOW_BRANCH && flow != FLOW_COUNTED_BRANCH &&
         !draft_is_call_for_address(draft, instruction);
}

static void read_instructions(Draft *draft, const BlockRequest *request) {
  const Region *region = draft->place.region;
  draft->end = request->address;
  draft->meets_bad_code = !region;
  if (!region || draft->place.function != request->function)
    return;
  if (draft->place.is_stubs && request->stub.kind == STUB_NONE)
    return;

  size_t wanted = draft->place.end - request->address + LONGEST_INSTRUCTION;
  size_t size = regions_fetch(region, draft->bytes, request->address,
                              wanted < WINDOW_SIZE ? wanted : WINDOW_SIZE);
  uint32_t most = region->is_checked ? MOST_CHECKED_INSTRUCTIONS : MOST_INSTRUCTIONS;
  while (draft->count < most && draft->end < draft->place.end) {
    size_t at = draft->end - request->address;
    Instruction *next = &draft->instructions[draft->count];
    if (decode(draft->bytes + at, size - at, draft->end, next) != DECODED ||
        next->shape.flow == FLOW_UNSUPPORTED) {
      draft->meets_bad_code = draft->count == 0;
      return;
    }
    if (requests_is_one(region, next))
      next->shape.flow = FLOW_REQUEST;
    if (next->shape.may_store)
      rseq_note_store(draft->count ? next - 1 : NULL, next);
    draft->count++;
    draft->end = instruction_end(next);
    Flow flow = next->shape.flow;
    if ((flow == FLOW_BRANCH || flow == FLOW_JUMP) && instruction_target(next) == request->address)
      draft->loop_exit = draft->count;
    draft->loads_stack_pointer |= next->shape.loads_stack_pointer;
    if (ends_block(draft, next) ||
        (region->is_checked && self_writes_end_block(draft, function_get(request->function))))
      return;
  }
}

// A loop's first round keeps the code after the loop; the later ones stop at the jump back.
static bool plan_unrolling(Draft *draft, const BlockRequest *request) {
  bool is_unrolled = draft->loop_exit && draft->loop_exit <= LONGEST_UNROLLED &&
                     request->stub.kind == STUB_NONE && !draft->place.region->is_checked;
  draft->ends_in_round = is_unrolled && request->round > 0;
  if (draft->ends_in_round) {
    draft->count = draft->loop_exit;
    draft->end = instruction_end(&draft->instructions[draft->count - 1]);
  }
  return is_unrolled && request->round + 1 < ROUNDS;
}

static bool falls_through(const Draft *draft) {
  if (draft->count == 0)
    return true;
  const Instruction *last = &draft->instructions[draft->count - 1];
  return !draft->ends_in_round && (!ends_block(draft, last) || last->shape.flow == FLOW_TRAP);
}

void draft_read(Draft *draft, const BlockRequest *request) {
  draft->place = place_of(request->address, request->function);
  draft->count = draft->loop_exit = draft->returned.block = 0;
  draft->loads_stack_pointer = false;
  draft->loop_edge = NULL;
  read_instructions(draft, request);
  // Simulation dwarfs what the special forms of a loop would save.
  draft->loop_exit *= !simulation_is_on();
  function_get(request->function)->loads_stack_pointer |= draft->loads_stack_pointer;
  draft->has_next_round = plan_unrolling(draft, request);
  draft->falls_through = falls_through(draft);
}
