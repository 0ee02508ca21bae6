#include "translator/evidence/watch.h"

#include "base/hash.h"
#include "translator/evidence/glance.h"
#include "translator/evidence/notes.h"
#include "translator/guest/shadow.h"
#include "translator/kernel/signal_mask.h"

#include <limits.h>

enum { BUSY_STEPS = 12, IDLE_FACTOR = 3, FIRST_GLANCES = 64 };

// A loop is busy while it takes this part of its thread's instructions.
enum { BUSY_PART = 16, LONGEST_ROUND = 2048 };

// Few watches are between their two trips at once, so they share these.
typedef struct {
  const Watch *watch;
  Glance glance;
} FirstGlance;

static bool is_busy(const Watch *watch, uint64_t count, uint64_t total) {
  uint64_t rounds = count - watch->count, cost = total - watch->total;
  return cost / LONGEST_ROUND <= rounds &&
         (!watch->round_cost || cost / BUSY_PART <= rounds * watch->round_cost);
}

static void note_caller(const Thread *thread, Watch *watch) {
  const JournalCall *call = frame_call(shadow_top(thread));
  uint64_t site = call->site - journal->functions[call->caller].bias;
  uint32_t bit = 1U << hash_quickly(site) % (CHAR_BIT * sizeof watch->callers);
  if (watch->callers && !(watch->callers & bit))
    watch->new_caller_at = watch->count;
  watch->callers |= bit;
}

// What steps are a part of. A helper that has long been busy is watched more closely again when it
// gets a new caller.
static uint64_t age(const Watch *watch) {
  enum { LEAST_PART_OF_COUNT = 6 };
  uint64_t since = watch->count - watch->new_caller_at, least = watch->count / LEAST_PART_OF_COUNT;
  return since > least ? since : least;
}

static uint64_t busy_step(const Watch *watch) {
  enum { LEAST_COST_OF_STEP = 16 * 1024 };
  uint64_t least = LEAST_COST_OF_STEP / (watch->round_cost + 1);
  return age(watch) / BUSY_STEPS > least ? age(watch) / BUSY_STEPS : least;
}

// Reading the program's memory may wait for another of its threads, so it is done unlocked.
static Glance glance_unlocked(Thread *thread, BlockId block, uint64_t round_cost) {
  enum { STEP_WORK = 40 };
  uint64_t address = block_get(block)->address;
  system_unlock();
  SignalMask mask;
  bool has_opened = thread->may_block_faults && signal_mask_hold(thread, &mask);
  Glance glance = glance_at(address, thread->registers, round_cost);
  if (has_opened)
    signal_mask_release(thread, mask);
  system_lock();
  notes_spend(thread, glance.step_count * STEP_WORK);
  return glance;
}

static FirstGlance *first_glance(const Watch *watch) {
  static FirstGlance all[FIRST_GLANCES];
  return &all[watch->slot / sizeof(uint64_t) % FIRST_GLANCES];
}

static void take_note(Thread *thread, const Watch *watch, Note note) {
  FirstGlance first = *first_glance(watch);
  bool has_first = first.watch == watch && watch->glanced_at + 1 == note.count;
  Glance now = has_first ? glance_unlocked(thread, note.block, note.round_cost) : (Glance){0};
  for (uint32_t i = 0, count = 0; i < MOST_GLANCED && count < MOST_SIGHTINGS; i++) {
    uint64_t from = first.glance.addresses[i], to = now.addresses[i];
    if (from && to && from != to)
      note.sightings[count++] = (Sighting){to, to > from ? to - from : from - to, i};
  }
  notes_take(thread, note);
}

// A glance takes far longer than a note, and a few are enough.
static bool is_glance_due(const Thread *thread, const Watch *watch) {
  enum { LEAST_COST_BETWEEN = 40 * 1024, PART_OF_AGE = 4 };
  uint64_t rounds = watch->count - watch->glanced_at;
  return rounds >= age(watch) / PART_OF_AGE && rounds * watch->round_cost >= LEAST_COST_BETWEEN &&
         is_major_loop(thread, watch->count * watch->round_cost);
}

static uint64_t take_first_trip(Watch *watch, Thread *thread, BlockId block) {
  note_caller(thread, watch);
  if (watch->round_cost && !notes_have_room(thread, watch->count * watch->round_cost))
    return busy_step(watch);
  watch->is_first_of_two = true;
  if (is_glance_due(thread, watch)) {
    watch->glanced_at = watch->count;
    Glance glance = glance_unlocked(thread, block, watch->round_cost);
    *first_glance(watch) = (FirstGlance){watch, glance};
  }
  return 1;
}

// The very first pair only learns what a round costs.
static uint64_t take_second_trip(Watch *watch, Thread *thread, BlockId block, uint64_t round_cost) {
  bool was_known = watch->round_cost;
  if (!was_known || round_cost < watch->round_cost)
    watch->round_cost = round_cost;
  if (was_known)
    take_note(thread, watch,
              (Note){watch->count, watch->round_cost, watch->slot, block, .calls_end = 0});
  return busy_step(watch);
}

uint64_t watch_trip(Watch *watch, Thread *thread, Slot slot, BlockId block) {
  Watch before = *watch;
  watch->slot = slot;
  watch->thread = thread;
  watch->count = *thread_counter(thread, slot);
  watch->total = thread->area->total;
  watch->is_first_of_two = false;
  if (before.thread != thread)
    return watch->count / BUSY_STEPS;
  if (before.is_first_of_two)
    return take_second_trip(watch, thread, block, watch->total - before.total);
  if (is_busy(&before, watch->count, watch->total))
    return take_first_trip(watch, thread, block);
  return watch->count * (IDLE_FACTOR - 1);
}
