#include "translator/simulation/replay.h"

#include <assert.h>

static_assert(BLOCK_LIMIT <= 1 << 22 && MOST_INSTRUCTIONS < 1 << 6, "they fit a Leaving");

typedef struct {
  ThreadArea *area;
  const uint64_t *registers;
  uint32_t executed;
} Replay;

static void count(const Replay *replay, const Probe *probe, unsigned counter, uint64_t amount) {
  ((uint64_t *)((char *)replay->area + probe->slot))[counter] += amount;
  replay->area->events[journal->probes[probe - probes].counters[counter]] += amount;
}

static void look_further(const Replay *replay, const Probe *probe, FirstLevel *level,
                         const Geometry *geometry, uint64_t address, uint64_t size) {
  if (!first_level_access(level, geometry, address, size, &simulator_of(replay->area)->clock))
    return;
  count(replay, probe, PROBE_FIRST_LEVEL_MISSES, 1);
  if (last_level_access(simulation.last_lines, &simulation.last, address, size))
    count(replay, probe, PROBE_LAST_LEVEL_MISSES, 1);
}

static inline void fetch(const Replay *replay, const Probe *probe) {
  Simulator *own = simulator_of(replay->area);
  const Geometry *geometry = &simulation.instructions;
  if (!first_level_hits(&own->instructions, geometry, probe->displacement, probe->size,
                        &own->clock))
    look_further(replay, probe, &own->instructions, geometry, probe->displacement, probe->size);
}

static inline void touch(const Replay *replay, const Probe *probe, uint64_t address,
                         uint64_t size) {
  Simulator *own = simulator_of(replay->area);
  if (!first_level_hits(&own->data, &simulation.data, address, size, &own->clock))
    look_further(replay, probe, &own->data, &simulation.data, address, size);
}

static inline uint64_t value_of(const Replay *replay, Value value) {
  if (value.name == NO_REGISTER)
    return 0;
  return replay->executed >= value.lost_after ? simulator_of(replay->area)->captures[value.capture]
                                              : replay->registers[value.name];
}

static inline uint64_t address_with(const Replay *replay, const Probe *probe, uint64_t index) {
  uint64_t address =
      value_of(replay, probe->base) + (index << probe->scale_bits) + probe->displacement;
  if (probe->has_short_address)
    address = (uint32_t)address;
  if (probe->segment)
    address += probe->segment == SEGMENT_FS ? simulator_of(replay->area)->fs_base
                                            : replay->area->guest_gs_base;
  return address;
}

// A bit for each element that the mask selects.
static uint64_t selection_of(const Replay *replay, const Probe *probe) {
  const uint64_t *mask = &simulator_of(replay->area)->captures[probe->mask_capture];
  if (!probe->has_vector_mask)
    return *mask & UINT64_MAX >> (64 - probe->element_count);
  uint64_t selection = 0, element_size = probe->size / probe->element_count;
  for (uint64_t i = 0; i < probe->element_count; i++)
    selection |= (uint64_t)(((const int8_t *)mask)[(i + 1) * element_size - 1] < 0) << i;
  return selection;
}

static uint64_t element_address(const Replay *replay, const Probe *probe, uint64_t element) {
  typedef int32_t __attribute__((may_alias)) NarrowIndex;
  if (probe->form != ACCESS_GATHERED)
    return address_with(replay, probe, value_of(replay, probe->index)) +
           element * (probe->size / probe->element_count);
  const uint64_t *indexes = &simulator_of(replay->area)->captures[probe->index.capture];
  return address_with(replay, probe,
                      probe->index_size == sizeof *indexes
                          ? indexes[element]
                          : (uint64_t)((const NarrowIndex *)indexes)[element]);
}

static void touch_selected(const Replay *replay, const Probe *probe) {
  uint64_t element_size = probe->size / probe->element_count;
  for (uint64_t left = selection_of(replay, probe); left; left &= left - 1) {
    uint64_t first = (uint64_t)__builtin_ctzll(left), elements = 1;
    if (probe->form == ACCESS_MASKED) {
      elements = 64 - (uint64_t)__builtin_clzll(left) - first;
      left = 0;
    } else if (probe->form == ACCESS_PACKED) {
      for (first = 0; (left &= left - 1);)
        elements++;
    }
    count(replay, probe, PROBE_ACCESSES, 1);
    touch(replay, probe, element_address(replay, probe, first), elements * element_size);
  }
}

// How many rounds from this one on stay within its line.
static uint64_t rounds_in_line(uint64_t address, int64_t step) {
  uint64_t line_size = geometry_line_size(&simulation.data), offset = address % line_size;
  uint64_t size = step < 0 ? -step : step;
  if (offset + size > line_size)
    return 1;
  return step < 0 ? offset / size + 1 : (line_size - offset) / size;
}

// Returns the instruction's last probe. Rounds that stay within the same lines can only hit, unless
// its two lines share a set of one way.
static const Probe *touch_repeatedly(const Replay *replay, const Probe *first) {
  bool has_second = first[1].instruction == first->instruction && probe_is_access(first + 1);
  const Probe *last = first + has_second;
  int64_t moved = (int64_t)(value_of(replay, first->index) - value_of(replay, first->base));
  moved = first->has_short_address ? (int32_t)moved : moved;
  int64_t step = moved < 0 ? -first->size : first->size;
  uint64_t rounds = (uint64_t)(moved / step);
  for (uint64_t done = 0, alike; done < rounds; done += alike) {
    alike = has_second && simulation.data.ways == 1 ? 1 : UINT64_MAX;
    for (const Probe *probe = first; probe <= last; probe++) {
      uint64_t address = address_with(replay, probe, 0) + done * step;
      touch(replay, probe, address, probe->size);
      alike = rounds_in_line(address, step) < alike ? rounds_in_line(address, step) : alike;
    }
  }
  for (const Probe *probe = first; probe <= last; probe++)
    count(replay, probe, PROBE_ACCESSES, rounds);
  return last;
}

// Returns the last probe that it dealt with.
static inline const Probe *replay_access(const Replay *replay, const Probe *probe) {
  if (probe->form == ACCESS_PLAIN)
    touch(replay, probe, address_with(replay, probe, value_of(replay, probe->index)), probe->size);
  else if (probe->form == ACCESS_REPEATED)
    return touch_repeatedly(replay, probe);
  else
    touch_selected(replay, probe);
  return probe;
}

static void replay_caches(const Replay *replay, const Probe *probe, bool are_fetches_done) {
  for (; probe->instruction < replay->executed; probe++)
    if (probe_is_access(probe))
      probe = replay_access(replay, probe);
    else if (probe->kind == PROBE_FETCH && !are_fetches_done)
      fetch(replay, probe);
}

static void replay_branches(const Replay *replay, const Probe *probe, bool is_taken,
                            uint64_t target) {
  Predictor *predictor = &simulator_of(replay->area)->predictor;
  for (; probe->instruction < replay->executed; probe++) {
    bool is_last = probe->instruction + 1U == replay->executed;
    if (probe->kind == PROBE_BRANCH)
      count(replay, probe, PROBE_MISPREDICTIONS,
            predictor_branch(predictor, probe->displacement, is_taken && is_last));
    else if (probe->kind == PROBE_INDIRECT)
      count(replay, probe, PROBE_MISPREDICTIONS,
            predictor_indirect(predictor, probe->displacement, target));
  }
}

// Doing again what the shortcut did does no harm, as it only met hits and sure predictions.
void replay_for_shortcut(Thread *thread, ThreadArea *area) {
  Leaving leaving = {.word = (int32_t)area->exit};
  Simulator *own = simulator_of(area);
  uint64_t *registers = thread->registers;
  uint64_t target = registers[R11], done = 0;
  registers[RAX] = area->saved_rax;
  if (leaving.has_target)
    registers[R11] = area->saved_scratch;
  if (leaving.has_borrowed) {
    done = registers[RDX] - own->clock;
    registers[RCX] = own->saved_rcx;
    registers[RDX] = own->saved_rdx;
  }
  own->clock += done + 1;

  Replay replay = {area, registers, leaving.executed};
  const Probe *first = probes_of(leaving.block);
  if (simulation.has_caches)
    replay_caches(&replay, first + done, done);
  if (simulation.has_branches)
    replay_branches(&replay, first, leaving.is_taken, target);
  own->clock++;
  registers[R11] = target;
}

void replay_interrupted(Thread *thread, BlockId block, uint32_t executed, bool is_within) {
  Replay replay = {thread->area, thread->registers, executed};
  const Probe *probe = probes_of(block);
  replay_caches(&replay, probe, false);
  replay_branches(&replay, probe, false, 0);
  for (; probe->instruction < executed; probe++)
    thread->area->events[probe_each_run(probe)]++;

  // A string instruction starts again with the rounds that are left.
  replay.executed++;
  for (; is_within && probe->instruction == executed; probe++)
    if (probe->form == ACCESS_REPEATED)
      probe = touch_repeatedly(&replay, probe);
}
