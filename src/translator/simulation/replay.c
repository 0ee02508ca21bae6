#include "translator/simulation/replay.h"

#include "translator/simulation/miss.h"

typedef struct {
  ThreadArea *area;
  uint32_t executed;
  uint64_t *time; // Of the latest use of a line.
} Replay;

static inline void count(Replay replay, const Probe *probe, unsigned counter, uint64_t amount) {
  static const uint8_t EVENTS[] = {
      [PROBE_READ] = EVENT_DR, [PROBE_WRITE] = EVENT_DW, [PROBE_BRANCH] = EVENT_BCM};
  ((uint64_t *)((char *)replay.area + probe->slot))[counter] += amount;
  replay.area->events[EVENTS[probe->kind]] += amount;
}

__attribute__((always_inline)) static inline void
touch_level(Replay replay, const Probe *probe, size_t name, uint64_t address, uint64_t size) {
  FirstLevel *level = &simulator_of(replay.area)->levels[name];
  const Geometry *geometry = &simulation.levels[name];
  if (first_level_access(level, geometry, address, size, replay.time))
    miss_note(replay.area, probe, address, size);
}

static void touch(Replay replay, const Probe *probe, uint64_t address, uint64_t size) {
  touch_level(replay, probe, LEVEL_D1, address, size);
}

static inline uint64_t value_of(Replay replay, Value value) {
  return simulator_of(replay.area)
      ->values[replay.executed >= value.lost_after ? value.capture : value.name];
}

static inline uint64_t offset_with(Replay replay, const Probe *probe, uint64_t index) {
  return value_of(replay, probe->base) + (index << probe->scale_bits) + probe->displacement;
}

static inline uint64_t segment_of(Replay replay, const Probe *probe) {
  return simulator_of(replay.area)->values[probe->segment];
}

static uint64_t address_with(Replay replay, const Probe *probe, uint64_t index) {
  uint64_t offset = offset_with(replay, probe, index);
  return segment_of(replay, probe) + (probe->has_short_address ? (uint32_t)offset : offset);
}

// A bit for each element that the mask selects.
static uint64_t selection_of(Replay replay, const Probe *probe) {
  const uint64_t *mask = &simulator_of(replay.area)->values[probe->mask_capture];
  if (!probe->has_vector_mask)
    return *mask & UINT64_MAX >> (64 - probe->element_count);
  uint64_t selection = 0, element_size = probe->size / probe->element_count;
  for (uint64_t i = 0; i < probe->element_count; i++)
    selection |= (uint64_t)(((const int8_t *)mask)[(i + 1) * element_size - 1] < 0) << i;
  return selection;
}

static uint64_t element_address(Replay replay, const Probe *probe, uint64_t element) {
  typedef int32_t __attribute__((may_alias)) NarrowIndex;
  if (probe->form != ACCESS_GATHERED)
    return address_with(replay, probe, value_of(replay, probe->index)) +
           element * (probe->size / probe->element_count);
  const uint64_t *indexes = &simulator_of(replay.area)->values[probe->index.capture];
  return address_with(replay, probe,
                      probe->index_size == sizeof *indexes
                          ? indexes[element]
                          : (uint64_t)((const NarrowIndex *)indexes)[element]);
}

static void touch_selected(Replay replay, const Probe *probe) {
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

// A bit's number is signed, and as wide as the word.
static void touch_chosen(Replay replay, const Probe *probe) {
  uint64_t choice = simulator_of(replay.area)->values[probe->mask_capture];
  unsigned unused_bits = 64 - 8U * probe->size;
  int64_t bit = (int64_t)(choice << unused_bits) >> unused_bits;
  int64_t distance = probe->form == ACCESS_TABLE ? (uint8_t)choice : (bit >> 3) & -probe->size;
  count(replay, probe, PROBE_ACCESSES, 1);
  touch(replay, probe, address_with(replay, probe, value_of(replay, probe->index)) + distance,
        probe->size);
}

// How many rounds from this one on stay within its line.
static uint64_t rounds_in_line(uint64_t address, int64_t step) {
  uint64_t line_size = geometry_line_size(&simulation.levels[LEVEL_D1]),
           offset = address % line_size;
  uint64_t size = step < 0 ? -step : step;
  if (offset + size > line_size)
    return 1;
  return step < 0 ? offset / size + 1 : (line_size - offset) / size;
}

// Returns the instruction's last probe. Rounds that stay within the same lines can only hit, unless
// its two lines share a set of one way.
static const Probe *touch_repeatedly(Replay replay, const Probe *first) {
  bool has_second = first[1].instruction == first->instruction && probe_is_access(first + 1);
  const Probe *last = first + has_second;
  int64_t moved = (int64_t)(value_of(replay, first->index) - value_of(replay, first->base));
  moved = first->has_short_address ? (int32_t)moved : moved;
  int64_t step = moved < 0 ? -first->size : first->size;
  uint64_t rounds = (uint64_t)(moved / step);
  for (uint64_t done = 0, alike; done < rounds; done += alike) {
    alike = has_second && simulation.levels[LEVEL_D1].ways == 1 ? 1 : UINT64_MAX;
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
__attribute__((noinline)) static const Probe *replay_unusual(Replay replay, const Probe *probe) {
  if (probe->form == ACCESS_PLAIN)
    touch(replay, probe, address_with(replay, probe, value_of(replay, probe->index)), probe->size);
  else if (probe->form == ACCESS_REPEATED)
    return touch_repeatedly(replay, probe);
  else if (probe->form == ACCESS_BIT || probe->form == ACCESS_TABLE)
    touch_chosen(replay, probe);
  else
    touch_selected(replay, probe);
  return probe;
}

__attribute__((always_inline)) static inline void replay_caches(Replay replay, const Probe *probe,
                                                                const Probe *end) {
  for (; probe < end; probe++) {
    if (probe->kind == PROBE_FETCH)
      touch_level(replay, probe, LEVEL_I1, (uint64_t)probe->displacement, probe->size);
    else if (probe->is_simple)
      touch_level(replay, probe, LEVEL_D1,
                  segment_of(replay, probe) +
                      offset_with(replay, probe, value_of(replay, probe->index)),
                  probe->size);
    else if (probe_is_access(probe))
      probe = replay_unusual(replay, probe);
  }
}

// A jump that was taken would have ended the block.
static void replay_branches(Replay replay, const Probe *probe) {
  Predictor *predictor = &simulator_of(replay.area)->predictor;
  for (; probe->instruction < replay.executed; probe++)
    if (probe->kind == PROBE_BRANCH)
      count(replay, probe, PROBE_MISPREDICTIONS, predictor_untaken(predictor, probe->displacement));
}

// Doing again what the step has done does no harm, as it met only hits.
Resumption replay_step(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx,
                       uint64_t r11) {
  Simulator *own = simulator_of(area);
  own->values[RAX] = area->saved_rax;
  own->values[R11] = steps->has_target ? area->saved_scratch : r11;
  if (!steps->has_borrowed) {
    own->values[RCX] = rcx;
    own->values[RDX] = rdx;
  }
  uint64_t start_time = steps->has_borrowed ? rdx : own->clock, time = start_time;
  const Step *step = &steps->steps[(start_time - own->clock) / TICK];
  const Probe *first = &probes[steps->first_probe + step->first_probe];

  Replay replay = {area, steps->executed, &time};
  replay_caches(replay, first, first + (step->kind < STEP_PROBES ? 1 : step->probe_count));
  own->clock += time - start_time;
  return steps_resume(steps, step, steps->has_borrowed ? time : rdx);
}

void replay_interrupted(Thread *thread, BlockId block, uint32_t executed, bool is_within) {
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    simulator_of(thread->area)->values[name] = thread->registers[name];
  Replay replay = {thread->area, executed, &simulator_of(thread->area)->clock};
  const Probe *probe = probes_of(block);
  for (; probe->instruction < executed; probe++)
    thread->area->events[probe_each_run(probe)]++;
  replay_caches(replay, probes_of(block), probe);
  replay_branches(replay, probes_of(block));

  // A string instruction starts again with the rounds that are left.
  replay.executed++;
  for (; is_within && probe->instruction == executed; probe++)
    if (probe->form == ACCESS_REPEATED)
      probe = touch_repeatedly(replay, probe);
}

// Its misses stay.
void replay_take_back(Thread *thread, BlockId block, uint32_t instruction) {
  for (const Probe *probe = probes_of(block); probe->instruction <= instruction; probe++)
    thread->area->events[probe_each_run(probe)] -= probe->instruction == instruction;
}
