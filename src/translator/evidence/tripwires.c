#include "translator/evidence/tripwires.h"

#include "translator/evidence/notes.h"
#include "translator/evidence/watch.h"

enum { FIRST_COUNT = 512, LOOP_ALIGNMENT = 32 };

typedef struct {
  Slot slot;
  CacheOffset constant;
  bool is_negated;
  uint32_t tripped; // 0 until it first trips, which few do.
} Tripwire;

typedef struct {
  const Tripwire *tripwire;
  Watch watch;
} Tripped;

enum { TRIPWIRE_LIMIT = EXIT_LIMIT, TRIPPED_LIMIT = 1 << 18 };

static Tripwire *tripwires;
static Tripped *tripped;
static uint32_t tripwire_count, tripped_count;

void tripwires_clear(void) {
  tripwires = system_renew(tripwires, TRIPWIRE_LIMIT * sizeof *tripwires);
  tripped = system_renew(tripped, TRIPPED_LIMIT * sizeof *tripped);
  tripwire_count = tripped_count = 0;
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
  uint8_t *is_zero = NULL;
  if (keeps_flags(state))
    is_zero = count_keeping_flags(count, state);
  else
    count_with_flags(count, state, way_out);
  x86_jump(&cache.hot, ALWAYS, cache_pointer(block_get(to)->code));
  if (is_zero) {
    x86_land(&cache.hot, is_zero);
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

void tripwires_rewind(void) {
  for (Tripped *at = tripped + 1; at <= tripped + tripped_count; at++) {
    at->watch = (Watch){0};
    arm_after(at->tripwire, 0, FIRST_COUNT);
  }
}

const uint8_t *tripwire_take(Thread *thread, const Exit *exit) {
  system_lock();
  Tripwire *tripwire = &tripwires[exit->detail];
  if (!tripwire->tripped && tripped_count + 1 < TRIPPED_LIMIT) {
    tripwire->tripped = ++tripped_count;
    tripped[tripped_count].tripwire = tripwire;
  }
  Watch *watch = &tripped[tripwire->tripped].watch;
  uint64_t count = *thread_counter(thread, tripwire->slot);
  // A thread that does not collect, or that another has just overtaken, leaves it as it is.
  if (tripwire->tripped && thread->area == thread->home && count > watch->count)
    arm_after(tripwire, count, watch_trip(watch, thread, tripwire->slot, exit->block));
  system_unlock();
  return cache_pointer(block_get(exit->block)->code);
}
