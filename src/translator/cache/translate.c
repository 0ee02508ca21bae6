#include "translator/cache/translate.h"

#include "symbols/arithmetic_class.h"
#include "translator/cache/commit.h"
#include "translator/cache/draft.h"
#include "translator/cache/edges.h"
#include "translator/cache/emit.h"
#include "translator/cache/indirect.h"
#include "translator/cache/liveness.h"
#include "translator/cache/string_copies.h"
#include "translator/evidence/tripwires.h"
#include "translator/guest/requests.h"
#include "translator/host/channel.h"
#include "translator/kernel/rseq.h"
#include "translator/simulation/probes.h"
#include "translator/simulation/shortcut.h"
#include "translator/x86/opcodes.h"
#include "translator/x86/relocate.h"
#include "translator/x86/segment.h"

#include <assert.h>

// Code after a call is translated before it is known to run, up to this many calls on.
enum { MOST_CHAINED_CALLS = 3 };

static Exit exit_after(const Draft *draft, uint32_t executed, ExitKind kind, uint64_t target) {
  return (Exit){.target = target, .block = draft->id, .executed = executed, .kind = kind};
}

// For an instruction that ends its block. Jumps are simulated once they are linked.
static EdgeState simulate(const Exit *exit, EdgeState state) {
  if (simulation_is_on())
    state.saved = shortcut_write(exit, state);
  return state;
}

static void simulate_and_leave(Exit exit) {
  emit_restore(&cache.hot, simulate(&exit, (EdgeState){.flags_live = true}));
  exit_jump(&cache.hot, ALWAYS, exit);
}

static void translate_jump(Draft *draft, uint32_t executed, Condition condition) {
  const Instruction *jump = &draft->instructions[executed - 1];
  if (draft->ends_in_round && executed == draft->count && condition != ALWAYS) {
    // Leaving the loop is the jump here, so that one round runs into the next.
    exit_jump(&cache.hot, condition ^ 1,
              exit_after(draft, executed, EXIT_FALL_THROUGH, draft->end));
    condition = ALWAYS;
  }
  if (draft->loop_edge && executed == draft->loop_exit)
    x86_jump(&cache.hot, condition, draft->loop_edge);
  else
    edge_jump(exit_after(draft, executed, EXIT_JUMP, instruction_target(jump)), condition);
}

//   loop taken; jmp done; taken: jmp target; done:
static void translate_counted_branch(Draft *draft, uint32_t executed) {
  const Instruction *branch = &draft->instructions[executed - 1];
  x86_bytes(&cache.hot, branch->bytes, branch->shape.length);
  uint8_t *taken = cache.hot.at - 1;
  uint8_t *done = x86_skip(&cache.hot, ALWAYS);
  x86_land(&cache.hot, taken);
  ExitId id = exit_jump(&cache.hot, ALWAYS,
                        exit_after(draft, executed, EXIT_JUMP, instruction_target(branch)));
  exit_get(id)->is_last = false;
  x86_land(&cache.hot, done);
}

static void translate_call(Draft *draft, uint32_t executed) {
  const Instruction *call = &draft->instructions[executed - 1];
  emit_push_address(&cache.hot, instruction_end(call));
  if (draft_is_call_for_address(draft, call))
    return;
  Exit exit = exit_after(draft, executed, EXIT_CALL, instruction_target(call));
  Place place = place_of(exit.target, NO_FUNCTION);
  // Which stack the call is on shows only when it runs.
  if (place.is_stubs || draft->loads_stack_pointer || function_is_watched(place.function)) {
    simulate_and_leave(exit);
    return;
  }
  EdgeState state = {.flags_live = journal_events && flags_live_at(exit.target)};
  draft->returned = edge_call(&exit, exit.target, place.function, simulate(&exit, state));
}

static SegmentPlaces segment_places(void) {
  return (SegmentPlaces){AREA_FIELD(guest_gs_base), AREA_FIELD(saved_scratch),
                         AREA_FIELD(saved_rax)};
}

static void translate_indirect(Draft *draft, uint32_t executed) {
  const Instruction *instruction = &draft->instructions[executed - 1];
  bool pushes = instruction->shape.flow == FLOW_INDIRECT_CALL;
  emit_save_r11(&cache.hot);
  if (instruction->shape.uses_gs)
    segment_relocate_target(&cache.hot, instruction, R11, segment_places());
  else
    relocate_target(&cache.hot, instruction, R11);
  if (pushes)
    emit_push_address(&cache.hot, instruction_end(instruction));
  emit_save_flags(&cache.hot);
  bool is_call = pushes || block_get(draft->id)->stub.kind == STUB_CALLED;
  Exit exit = exit_after(draft, executed, is_call ? EXIT_INDIRECT_CALL : EXIT_INDIRECT_JUMP, 0);
  simulate(&exit, (EdgeState){SAVED_R11_TOO, true});
  indirect_add_site(exit);
}

static void translate_return(Draft *draft, uint32_t executed) {
  Count count = {journal_new_slots(1), block_get(draft->id)->potential + (int32_t)executed};
  journal_add_exit((JournalExit){.block = draft->id, .slot = count.slot, .executed = executed});
  Exit stray = exit_after(draft, executed, EXIT_STRAY_RETURN, 0);
  uint16_t popped = (uint16_t)instruction_immediate(&draft->instructions[executed - 1]);
  if (popped)
    emit_pop_arguments(&cache.hot, popped);
  emit_save_flags(&cache.hot);
  simulate(&stray, (EdgeState){SAVED_RAX_AND_FLAGS, true});
  emit_return(&cache.hot, count, popped, exit_add(stray));
}

static bool translate_if_commit(const Draft *draft, uint32_t executed) {
  const Instruction *instruction = &draft->instructions[executed - 1];
  const struct rseq_cs *section = rseq_section_at(instruction->address);
  if (!section || instruction_end(instruction) != section->start_ip + section->post_commit_offset)
    return false;
  if (instruction->shape.uses_gs)
    channel_fail("cannot follow the restartable sequence at %#lx, which commits through GS",
                 instruction->address);
  commit_translate(instruction,
                   exit_after(draft, executed - 1, EXIT_FALL_THROUGH, section->abort_ip));
  return true;
}

static bool translate_if_clock(const Draft *draft, uint32_t executed) {
  const Instruction *instruction = &draft->instructions[executed - 1];
  if (!is_repeatable || !answered_in_line(instruction))
    return false;
  answered_translate(instruction,
                     exit_after(draft, executed, EXIT_REQUEST, instruction_end(instruction)));
  return true;
}

// Returns the register that is borrowed wherever the translation can fault.
static Register translate_instruction(Draft *draft, uint32_t executed) {
  const Instruction *instruction = &draft->instructions[executed - 1];
  Exit exit;
  switch ((Flow)instruction->shape.flow) {
  case FLOW_NEXT:
  case FLOW_TRAP:
  case FLOW_UNSUPPORTED:
    if (translate_if_clock(draft, executed) || translate_if_commit(draft, executed))
      break;
    if (instruction->shape.uses_gs)
      return segment_relocate(&cache.hot, instruction, segment_places());
    return relocate(&cache.hot, instruction, AREA_FIELD(saved_scratch));
  case FLOW_BRANCH:
    translate_jump(draft, executed, instruction->shape.opcode & (ALWAYS - 1));
    break;
  case FLOW_TRANSACTION:
    // Counting would conflict within a transaction, so each aborts at once, as any may.
    x86_load_constant(&cache.hot, RAX, 0);
    translate_jump(draft, executed, ALWAYS);
    break;
  case FLOW_JUMP:
    translate_jump(draft, executed, ALWAYS);
    break;
  case FLOW_COUNTED_BRANCH:
    translate_counted_branch(draft, executed);
    break;
  case FLOW_CALL:
    translate_call(draft, executed);
    break;
  case FLOW_INDIRECT_JUMP:
  case FLOW_INDIRECT_CALL:
    translate_indirect(draft, executed);
    return R11;
  case FLOW_RETURN:
    translate_return(draft, executed);
    break;
  case FLOW_REQUEST:
    exit = exit_after(draft, executed, EXIT_REQUEST, instruction_end(instruction));
    exit.detail = requests_code(instruction);
    simulate_and_leave(exit);
    break;
  case FLOW_SYSTEM_CALL:
    exit = exit_after(draft, executed, EXIT_SYSTEM_CALL, instruction_end(instruction));
    exit.detail = exit_slot(draft->id, executed);
    simulate_and_leave(exit);
    break;
  }
  return NO_REGISTER;
}

static BlockId describe_in_journal(const Draft *draft, const BlockRequest *request) {
  uint8_t described[MOST_INSTRUCTIONS];
  for (uint32_t i = 0; i < draft->count; i++)
    described[i] = instruction_class(&draft->instructions[i]);
  arithmetic_settle(described, draft->count);
  for (uint32_t i = 0; i < draft->count; i++)
    described[i] = described[i] << INSTRUCTION_LENGTH_BITS | draft->instructions[i].shape.length;
  JournalBlock block = {
      .address = request->address, .charged_to = request->stub.site, .function = request->function};
  if (simulation_is_on())
    probes_add(draft, &block);
  return journal_add_block(block, described, draft->count);
}

// A loop's counting goes just before its head, so that a round takes no more
// jumps than it does natively.
static void place_loop_edge(Draft *draft, const Block *block, bool follows_edge) {
  uint8_t *over = follows_edge ? x86_skip(&cache.hot, ALWAYS) : NULL;
  Count count = {journal_new_slots(1), (int32_t)draft->loop_exit};
  journal_add_exit(
      (JournalExit){block->address, draft->id, draft->id, count.slot, draft->loop_exit, 0});
  EdgeState state = {.flags_live = flags_live_at(block->address)};
  draft->loop_edge = tripwire_write_head(count, state, draft->id);
  if (over)
    x86_land(&cache.hot, over);
}

static void translate_head(Draft *draft, const BlockRequest *request, Block *block) {
  if (request->is_called) {
    block->prologue = cache_offset(cache.hot.at);
    emit_prologue(&cache.hot, request->function, flags_live_at(block->address));
  } else if (draft->loop_exit && request->stub.kind == STUB_NONE && !block->unrolled_at &&
             !block->round) {
    place_loop_edge(draft, block, request->follows_edge);
  }
  block->code = cache_offset(cache.hot.at);
  if (draft->count && draft->place.region->is_checked) {
    regions_note_checked_block(draft->place.region);
    const uint8_t *changed = cache.cold.at;
    exit_jump(&cache.cold, ALWAYS, exit_after(draft, 0, EXIT_CHANGED_CODE, request->address));
    emit_check(&cache.hot, request->address, draft->bytes, draft->end - request->address, changed);
    block->check_size = cache_offset(cache.hot.at) - block->code;
  }
}

static void translate_one(Draft *draft, const BlockRequest *request) {
  cache_make_room();
  draft_read(draft, request);
  draft->id = describe_in_journal(draft, request);
  if (request->found_by.block)
    edge_found(request, draft->id);

  Block block = {
      .address = request->address,
      .stub = request->stub,
      .function = request->function,
      .finder = request->found_by.block,
      .potential = request->potential,
      .instruction_count = draft->count,
      .round = request->round,
      .unrolled_at = draft->has_next_round ? draft->loop_exit : 0,
      .is_root = !request->found_by.block,
      .is_found_backwards =
          request->found_by.block && request->address < edge_site(&request->found_by).address,
      .loads_stack_pointer = draft->loads_stack_pointer,
      .falls_through = draft->falls_through,
  };
  translate_head(draft, request, &block);
  Translation *translations = block_add(draft->id, &block);
  for (uint32_t i = 0; i < draft->count; i++) {
    const uint8_t *start = cache.hot.at;
    if (simulation_is_on())
      probes_emit_captures(&cache.hot, i);
    string_copy_write_before(&cache.hot, &draft->instructions[i]);
    translations[i].capture_size = (uint8_t)(cache.hot.at - start);
    translations[i].borrowed = translate_instruction(draft, i + 1);
    string_copy_write_after(&cache.hot, &draft->instructions[i], request->function);
    translations[i].is_copied = draft->instructions[i].shape.flow == FLOW_NEXT ||
                                draft->instructions[i].shape.flow == FLOW_TRAP;
    translations[i].size = (uint8_t)(cache.hot.at - start);
    assert(cache.hot.at - start <= UINT8_MAX || (i + 1 == draft->count && !block.falls_through));
  }
  if (draft->meets_bad_code)
    exit_jump(&cache.hot, ALWAYS, exit_after(draft, 0, EXIT_BAD_CODE, draft->end));
  else if (block.falls_through)
    exit_jump(&cache.hot, ALWAYS, exit_after(draft, draft->count, EXIT_FALL_THROUGH, draft->end));
}

BlockId translate_block(BlockRequest request) {
  static Draft draft;
  translate_one(&draft, &request);
  BlockId first = draft.id;
  for (int calls = 1; draft.returned.block; calls++) {
    bool may_translate = calls < MOST_CHAINED_CALLS && draft.end < draft.place.end;
    if (!edge_after_call(&draft.returned, may_translate, &request))
      break;
    translate_one(&draft, &request);
  }
  return first;
}

BlockId translate_root(uint64_t address, FunctionId function, bool is_called) {
  BlockId id = block_find(address, function);
  if (id && block_get(id)->is_root && (!is_called || block_get(id)->prologue))
    return id;
  enum { FUNCTION_ALIGNMENT = 16 };
  cache.hot.at += -WORD(cache.hot.at) % FUNCTION_ALIGNMENT;
  return translate_block(
      (BlockRequest){.address = address, .function = function, .is_called = is_called});
}
