#include "translator/evidence/tripwires.h"

#include "base/hash.h"
#include "translator/evidence/glance.h"
#include "translator/evidence/notes.h"
#include "translator/guest/shadow.h"
#include "translator/kernel/signal_mask.h"

#include <limits.h>

enum { FIRST_COUNT = 512, BUSY_STEPS = 12, IDLE_FACTOR = 3, LOOP_ALIGNMENT = 32 };

// A loop is busy while it takes this part of its thread's instructions.
enum { BUSY_PART = 16, LONGEST_ROUND = 2048 };

typedef struct {
  Slot slot;
  CacheOffset constant;
  bool is_negated;
  uint32_t watch; // 0 until it first trips, which few do.
} Tripwire;

// A note takes two trips in a row: the first sees where the loop was one round earlier.
typedef struct {
  const Thread *thread; // These three as at the last trip.
  uint64_t count, total;
  uint64_t round_cost;    // 0 if unknown.
  uint64_t glanced_at;    // A count.
  uint64_t new_caller_at; // The count at which a caller was last seen for the first time.
  uint32_t callers;       // A bit for each, by its hash.
  bool is_first_of_two;
} Watch;

// Few watches are between their two trips at once, so they share these.
typedef struct {
  const Watch *watch;
  Glance glance;
} FirstGlance;

enum { TRIPWIRE_LIMIT = EXIT_LIMIT, WATCH_LIMIT = 1 << 18, FIRST_GLANCES = 16 };

static Tripwire *tripwires;
static Watch *watches;
static FirstGlance first_glances[FIRST_GLANCES];
static uint32_t tripwire_count, watch_count;

void tripwires_clear(void) {
  tripwires = system_renew(tripwires, TRIPWIRE_LIMIT * sizeof *tripwires);
  watches = system_renew(watches, WATCH_LIMIT * sizeof *watches);
  tripwire_count = watch_count = 0;
  notes_clear();
}

// One store within a cache line, as other threads may be running the code. Only the counter's
// low half is compared.
static void arm_after(const Tripwire *tripwire, uint64_t count, uint64_t step) {
  typedef uint32_t Unaligned __attribute__((aligned(1), may_alias));
  count += step < INT32_MAX ? step : INT32_MAX;
  *(volatile Unaligned *)cache_pointer(tripwire->constant) =
      (uint32_t)(tripwire->is_negated ? -count : count);
}

// For an instruction of `size` bytes that ends in the constant.
static void align_constant(size_t size) {
  size_t offset = (WORD(cache.hot.at) + size - sizeof(uint32_t)) % CACHE_LINE;
  if (offset > CACHE_LINE - sizeof(uint32_t))
    x86_nops(&cache.hot, CACHE_LINE - offset);
}

static void add_tripwire(Slot slot, bool is_negated) {
  Tripwire *tripwire = &tripwires[tripwire_count++];
  *tripwire = (Tripwire){slot, cache_offset(cache.hot.at - sizeof(uint32_t)), is_negated, 0};
  arm_after(tripwire, 0, FIRST_COUNT);
}

static bool keeps_flags(EdgeState state) {
  return state.saved == SAVED_NOTHING && state.flags_live;
}

static void restore(Code *code, EdgeState state) {
  if (keeps_flags(state))
    x86_op(code, LOAD, RCX, AREA_FIELD(saved_scratch));
  else
    emit_restore(code, state);
}

// For the tripwire that is added next.
static const uint8_t *write_way_out(EdgeState state, BlockId to) {
  const uint8_t *start = cache.cold.at;
  restore(&cache.cold, state);
  exit_stub(exit_add((Exit){.block = to, .detail = tripwire_count, .kind = EXIT_TRIPWIRE}));
  return start;
}

//   add [counter], 1; add [total], instructions; cmp dword [counter], constant; je out
static void count_with_flags(Count count, EdgeState state, const uint8_t *way_out) {
  enum { COMPARE_SIZE = 12 };
  const uint8_t constant[sizeof(uint32_t)] = {0};
  emit_count(&cache.hot, count, (EdgeState){0});
  align_constant(COMPARE_SIZE);
  x86_compare_bytes(&cache.hot, at_gs(count.slot), constant, sizeof constant);
  add_tripwire(count.slot, false);
  x86_jump(&cache.hot, IF_EQUAL, way_out);
  restore(&cache.hot, state);
}

static void add_through_rcx(Operand counter, int32_t amount) {
  x86_op(&cache.hot, LOAD, RCX, counter);
  x86_op(&cache.hot, LOAD_ADDRESS, RCX, at_base(RCX, amount));
  x86_op(&cache.hot, STORE, RCX, counter);
}

//   the same additions through rcx; lea ecx, [rcx - constant]; jrcxz out
// Returns the displacement of that short jump.
static uint8_t *count_keeping_flags(Count count, EdgeState state) {
  enum { LEA_SIZE = 6 };
  x86_op(&cache.hot, STORE, RCX, AREA_FIELD(saved_scratch));
  if (count.instructions)
    add_through_rcx(AREA_FIELD(total), count.instructions);
  add_through_rcx(at_gs(count.slot), 1);
  align_constant(LEA_SIZE);
  x86_op_32(&cache.hot, LOAD_ADDRESS, RCX, at_base(RCX, INT32_MAX));
  add_tripwire(count.slot, true);
  uint8_t *displacement = x86_skip_if_rcx_zero(&cache.hot);
  restore(&cache.hot, state);
  return displacement;
}

void tripwire_write_edge(Count count, EdgeState state, BlockId to) {
  const uint8_t *way_out = write_way_out(state, to);
  uint8_t *tripped = NULL;
  if (keeps_flags(state))
    tripped = count_keeping_flags(count, state);
  else
    count_with_flags(count, state, way_out);
  x86_jump(&cache.hot, ALWAYS, cache_pointer(block_get(to)->code));
  if (tripped) {
    x86_land(&cache.hot, tripped);
    x86_jump(&cache.hot, ALWAYS, way_out);
  }
}

uint8_t *tripwire_write_head(Count count, EdgeState state, BlockId to) {
  const uint8_t *way_out = write_way_out(state, to);
  Code within_reach = cache.hot;
  if (keeps_flags(state))
    x86_jump(&cache.hot, ALWAYS, way_out);
  uint8_t *start = cache.hot.at += -WORD(cache.hot.at) % LOOP_ALIGNMENT;
  if (keeps_flags(state))
    x86_land(&within_reach, count_keeping_flags(count, state));
  else
    count_with_flags(count, state, way_out);
  return start;
}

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
  notes_spend(glance.step_count * STEP_WORK);
  return glance;
}

static FirstGlance *first_glance(const Watch *watch) {
  return &first_glances[(watch - watches) % FIRST_GLANCES];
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

static void take_first_trip(Thread *thread, const Tripwire *tripwire, BlockId block) {
  Watch *watch = &watches[tripwire->watch];
  note_caller(thread, watch);
  watch->is_first_of_two =
      !watch->round_cost || notes_have_room(thread, watch->count * watch->round_cost);
  arm_after(tripwire, watch->count, watch->is_first_of_two ? 1 : busy_step(watch));
  if (watch->is_first_of_two && is_glance_due(thread, watch)) {
    watch->glanced_at = watch->count;
    Glance glance = glance_unlocked(thread, block, watch->round_cost);
    *first_glance(watch) = (FirstGlance){watch, glance};
  }
}

static void take_second_trip(Thread *thread, const Tripwire *tripwire, BlockId block,
                             uint64_t round_cost) {
  Watch *watch = &watches[tripwire->watch];
  bool was_known = watch->round_cost;
  if (!was_known || round_cost < watch->round_cost)
    watch->round_cost = round_cost;
  arm_after(tripwire, watch->count, busy_step(watch));
  if (was_known)
    take_note(thread, watch,
              (Note){watch->count, watch->round_cost, tripwire->slot, block, .calls_end = 0});
}

static void follow(Thread *thread, const Tripwire *tripwire, BlockId block) {
  uint64_t count = *thread_counter(thread, tripwire->slot), total = thread->area->total;
  Watch *watch = &watches[tripwire->watch], before = *watch;
  // Another thread has been here since this one compared.
  if (count <= before.count)
    return;
  watch->thread = thread;
  watch->count = count;
  watch->total = total;
  watch->is_first_of_two = false;
  if (before.thread != thread)
    arm_after(tripwire, count, count / BUSY_STEPS);
  else if (before.is_first_of_two)
    take_second_trip(thread, tripwire, block, total - before.total);
  else if (is_busy(&before, count, total))
    take_first_trip(thread, tripwire, block);
  else
    arm_after(tripwire, count, count * (IDLE_FACTOR - 1));
}

const uint8_t *tripwire_take(Thread *thread, const Exit *exit) {
  system_lock();
  Tripwire *tripwire = &tripwires[exit->detail];
  if (!tripwire->watch && watch_count + 1 < WATCH_LIMIT)
    tripwire->watch = ++watch_count;
  // While the thread does not collect, the tripwire waits for the count that matters.
  if (tripwire->watch && thread->area == thread->home)
    follow(thread, tripwire, exit->block);
  system_unlock();
  return cache_pointer(block_get(exit->block)->code);
}
