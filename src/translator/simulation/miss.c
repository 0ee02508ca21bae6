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

__attribute__((always_inline)) static inline void
note(ThreadArea *area, Slot counters, ProbeKind kind, uint64_t address, uint64_t size) {
  const Geometry *last = &simulation.last;
  count(area, counters, kind, PROBE_FIRST_LEVEL_MISSES);
  bool has_missed_last =
      geometry_straddles(last, address, size)
          ? last_level_access(simulation.last_lines, last, address, size)
          : last_level_use(simulation.last_lines, last, geometry_line(last, address));
  if (has_missed_last)
    count(area, counters, kind, PROBE_LAST_LEVEL_MISSES);
  if (is_data_followed && kind != PROBE_FETCH)
    misses_charge(area, address, kind == PROBE_WRITE, has_missed_last);
}

void miss_note(ThreadArea *area, const Probe *probe, uint64_t address, uint64_t size) {
  note(area, probe->slot, probe->kind, address, size);
}

Resumption miss_settle(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx) {
  const Resumption unsettled = {NULL, rdx};
  Simulator *own = simulator_of(area);
  uint64_t time = steps->has_borrowed ? rdx : own->clock;
  const Step *step = &steps->steps[(time - own->clock) / TICK];
  size_t name = step->kind == STEP_FETCH ? LEVEL_I1 : LEVEL_D1;
  const Geometry *geometry = &simulation.levels[name];
  // The lookup took its entry's line from the address, which is whole if there was none.
  uint64_t missing = own->values[RAX], address = missing;
  if (step->kind == STEP_FETCH) {
    address = steps->address + step->offset;
    missing = address + step->size - 1;
  } else if (step->kind >= STEP_PROBES ||
             first_level_at(&own->levels[name], rcx)[FIRST_IN_TABLE].line) {
    return unsettled;
  } else if (step->kind == STEP_ACCESS_END) {
    address -= step->size - 1;
  } else if (geometry_straddles(geometry, address, step->size)) {
    return unsettled;
  }
  __builtin_prefetch(&simulation.last_lines[geometry_first_way(&simulation.last, address)]);
  if (!first_level_replace(&own->levels[name], geometry, geometry_line(geometry, missing), time))
    return unsettled;
  note(area, steps->counters + step->counters,
       step->kind == STEP_FETCH ? PROBE_FETCH : step->probe_kind, address, step->size);
  return steps_resume(steps, step, rdx);
}
