#include "translator/cache/flush.h"

#include "translator/cache/emit.h"
#include "translator/cache/indirect.h"
#include "translator/evidence/tripwires.h"
#include "translator/guest/binding.h"
#include "translator/guest/collection.h"
#include "translator/guest/parked.h"
#include "translator/guest/presence.h"
#include "translator/host/channel.h"
#include "translator/kernel/system_call_costs.h"
#include "translator/simulation/probes.h"
#include "translator/simulation/shortcut.h"

enum { LEAST_WASTE = 4096, MOST_BLOCKS = BLOCK_LIMIT / 4 };

static uint32_t waste, flushes;
static bool is_asked_for, is_thread_stuck;
static BlockId not_before; // After a flush was put off.

void flush_note_waste(uint32_t blocks) {
  waste += blocks;
}

void flush_ask(void) {
  is_asked_for = true;
}

uint32_t flush_count(void) {
  return flushes;
}

bool flush_is_due(void) {
  // Translating the rest again then costs little more than the waste did.
  bool is_wasteful = waste >= LEAST_WASTE && waste >= blocks_count() / 3;
  if (collection_needs_flush() && !is_thread_stuck)
    return true;
  return (is_asked_for || collection_needs_flush() || is_wasteful ||
          blocks_count() >= MOST_BLOCKS || cache_is_filling() || journal_is_filling()) &&
         blocks_count() >= not_before;
}

// Such a frame refers to an exit. Binding is soon over.
static bool is_any_thread_binding(void) {
  for (const Thread *thread = thread_first(); thread; thread = thread_next(thread))
    for (size_t i = 0; i < shadow_depth(thread); i++)
      if (frame_is_mark(shadow_top(thread) + i, MARK_BINDING))
        return true;
  return false;
}

static void set_stack_aside(Thread *thread) {
  thread->stack_set_aside = shadow_close(thread);
  shadow_keep(thread->stack_set_aside);
  thread->function = functions_keep(thread->function);
  thread->collection.left = functions_keep(thread->collection.left);
}

static void take_stack_up(Thread *thread) {
  thread_clear_counters(thread);
  shadow_reopen(thread, thread->stack_set_aside);
}

static void restart(void) {
  for (Thread *thread = thread_first(); thread; thread = thread_next(thread))
    set_stack_aside(thread);
  parked_keep();
  channel_request(REQUEST_RESTART);

  journal_restart();
  functions_restart();
  shadow_restart();
  binding_restart();
  regions_restart();
  system_call_costs_restart();
  collection_restart();
  flush_start_cache();
  for (Thread *thread = thread_first(); thread; thread = thread_next(thread))
    take_stack_up(thread);
  waste = not_before = 0;
  is_asked_for = false;
  flushes++;
}

void flush_start_cache(void) {
  cache_clear();
  blocks_clear();
  exits_clear();
  tripwires_clear();
  indirect_clear();
  emit_init();
  probes_clear();
  shortcut_init();
}

void flush_run(void) {
  if (!presence_close_cache())
    return;
  bool is_empty = presence_empty_cache();
  system_lock();
  is_thread_stuck = !is_empty;
  if (is_thread_stuck && collection_needs_flush() && !simulation_is_on())
    channel_warn("a thread could not be stopped, so simulation began later than counting");
  if (is_empty && flush_is_due() && !is_any_thread_binding())
    restart();
  else if (flush_is_due())
    not_before = blocks_count() + LEAST_WASTE;
  system_unlock();
  presence_open_cache();
}
