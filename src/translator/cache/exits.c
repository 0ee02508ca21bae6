#include "translator/cache/exits.h"

#include "translator/host/channel.h"
#include "translator/host/table.h"

static Exit *exits;
static ExitId exit_total;
static const uint8_t *leave;
static Table slots;

void exits_clear(void) {
  exits = system_renew(exits, EXIT_LIMIT * sizeof *exits);
  exit_total = FIRST_EXIT_ID;
  table_clear(&slots);
  leave = cache.cold.at;
  x86_jump_through(&cache.cold, at_near(cache_constant(WORD(switch_leave))));
}

Exit *exit_get(ExitId id) {
  return &exits[id];
}

ExitId exit_add(Exit exit) {
  if (exit_total == EXIT_LIMIT)
    channel_fail("the program ran more code than the translator can hold: over %d exits",
                 EXIT_LIMIT);
  exits[exit_total] = exit;
  return exit_total++;
}

uint8_t *exit_stub(ExitId id) {
  uint8_t *stub = cache.cold.at;
  x86_store_constant(&cache.cold, at_gs(offsetof(ThreadArea, exit)), (int32_t)id);
  x86_jump(&cache.cold, ALWAYS, leave);
  return stub;
}

ExitId exit_jump(Code *code, Condition condition, Exit exit) {
  uint8_t *displacement = x86_jump(code, condition, NULL);
  exit.displacement = cache_offset(displacement);
  exit.is_last = condition == ALWAYS;
  ExitId id = exit_add(exit);
  x86_patch(displacement, exit_stub(id));
  return id;
}

Slot exit_slot(BlockId block, uint32_t executed) {
  Slot slot = table_get(&slots, executed, block);
  if (!slot) {
    slot = journal_new_slots(1);
    journal_add_exit((JournalExit){.block = block, .slot = slot, .executed = executed});
    table_set(&slots, executed, block, slot);
  }
  return slot;
}

void exit_count(Thread *thread, BlockId block, uint32_t executed) {
  ++*thread_counter(thread, exit_slot(block, executed));
  thread->area->total += block_get(block)->potential + executed;
}
