#include "translator/simulation/miss.h"

#include "translator/data/misses.h"
#include "translator/data/storage.h"

// As in the journal, which would be one more miss of the real cache.
static const uint8_t MISS_EVENTS[][2] = {
    [PROBE_FETCH] = {EVENT_I1MR, EVENT_ILMR},
    [PROBE_READ] = {EVENT_D1MR, EVENT_DLMR},
    [PROBE_WRITE] = {EVENT_D1MW, EVENT_DLMW},
};

static inline void count(ThreadArea *area, Slot counters, ProbeKind kind, unsigned counter) {
  ((uint64_t *)((char *)area + counters))[counter]++;
  area->events[MISS_EVENTS[kind][counter]]++;
}

__attribute__((always_inline)) static inline void note(ThreadArea *area, const Geometry *last,
                                                       Slot counters, ProbeKind kind,
                                                       uint64_t address, uint64_t size) {
  count(area, counters, kind, PROBE_FIRST_LEVEL_MISSES);
  bool has_missed_last =
      size > 1 && geometry_straddles(last, address, size)
          ? last_level_access(simulation.last_lines, &simulation.last, address, size)
          : last_level_use(simulation.last_lines, last, geometry_line(last, address));
  if (has_missed_last)
    count(area, counters, kind, PROBE_LAST_LEVEL_MISSES);
  if (is_data_followed && kind != PROBE_FETCH)
    misses_charge(area, address, kind == PROBE_WRITE, has_missed_last);
}

void miss_note(ThreadArea *area, const Probe *probe, uint64_t address, uint64_t size) {
  note(area, &simulation.last, probe->slot, probe->kind, address, size);
}

// So that the compiler shifts and masks by constants.
static inline Geometry with_usual_line(const Geometry *geometry) {
  return (Geometry){-(UINT64_C(1) << USUAL_LINE_BITS), USUAL_LINE_BITS, geometry->set_mask,
                    geometry->ways};
}

// `missing` is the byte whose line was not found, of the `size` at `address`.
__attribute__((always_inline)) static inline void settle(ThreadArea *area, ProbeKind kind,
                                                         Slot counters, uint64_t address,
                                                         uint64_t size, uint64_t missing,
                                                         uint64_t time) {
  size_t name = kind == PROBE_FETCH ? LEVEL_I1 : LEVEL_D1;
  Geometry first = with_usual_line(&simulation.levels[name]);
  Geometry last = with_usual_line(&simulation.last);
  __builtin_prefetch(&simulation.last_lines[geometry_first_way(&last, address)]);
  if (first_level_use(&simulator_of(area)->levels[name], &first, geometry_line(&first, missing),
                      time))
    note(area, &last, counters, kind, address, size);
}

Resumption miss_settle(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx) {
  const Resumption unsettled = {NULL, rdx};
  Simulator *own = simulator_of(area);
  uint64_t time = steps->has_borrowed ? rdx : own->clock;
  const Step *step = &steps->steps[(time - own->clock) / TICK];
  if (step->kind >= STEP_PROBES)
    return unsettled;
  Slot counters = steps->counters + step->counters;
  if (step->kind == STEP_FETCH) {
    uint64_t address = steps->address + step->offset;
    settle(area, PROBE_FETCH, counters, address, step->size, address + step->size - 1, time);
    return steps_resume(steps, step, rdx);
  }
  // The lookup took its entry's line from the address.
  uint64_t missing =
      own->values[RAX] + first_level_at(&own->levels[LEVEL_D1], rcx)[FIRST_IN_TABLE].line;
  uint64_t address = step->kind == STEP_ACCESS_END ? missing - (step->size - 1) : missing;
  Geometry data = with_usual_line(&simulation.levels[LEVEL_D1]);
  if (step->kind == STEP_ACCESS && geometry_straddles(&data, address, step->size))
    return unsettled;
  settle(area, step->probe_kind == PROBE_WRITE ? PROBE_WRITE : PROBE_READ, counters, address,
         step->size, missing, time);
  return steps_resume(steps, step, rdx);
}
