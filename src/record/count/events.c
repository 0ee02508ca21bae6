#include "record/count/events.h"

#include "record/count/cache_shapes.h"

#include <inttypes.h>

static const struct {
  const char *name, *unit, *description;
  CacheName cache; // That it depends on, or CACHE_COUNT.
} EVENTS[EVENT_KIND_COUNT] = {
    [EVENT_NONE] = {"Ir", "instructions", "Instructions executed", CACHE_COUNT},
    [EVENT_DR] = {"Dr", "reads", "Data reads", CACHE_COUNT},
    [EVENT_DW] = {"Dw", "writes", "Data writes", CACHE_COUNT},
    [EVENT_I1MR] = {"I1mr", "misses", "Instruction fetches that missed I1", CACHE_I1},
    [EVENT_D1MR] = {"D1mr", "misses", "Data reads that missed D1", CACHE_D1},
    [EVENT_D1MW] = {"D1mw", "misses", "Data writes that missed D1", CACHE_D1},
    [EVENT_ILMR] = {"ILmr", "misses", "Instruction fetches that missed LL", CACHE_LL},
    [EVENT_DLMR] = {"DLmr", "misses", "Data reads that missed LL", CACHE_LL},
    [EVENT_DLMW] = {"DLmw", "misses", "Data writes that missed LL", CACHE_LL},
    [EVENT_BC] = {"Bc", "branches", "Conditional branches", CACHE_COUNT},
    [EVENT_BCM] = {"Bcm", "mispredictions", "Conditional branches mispredicted", CACHE_COUNT},
    [EVENT_BI] = {"Bi", "branches", "Indirect jumps and calls", CACHE_COUNT},
    [EVENT_BIM] = {"Bim", "mispredictions", "Indirect jumps and calls mispredicted", CACHE_COUNT},
    [EVENT_SYS_COUNT] = {"sysCount", "calls", "System calls", CACHE_COUNT},
    [EVENT_SYS_TIME] = {"sysTime", "ns", "Time in system calls, waiting included", CACHE_COUNT},
    [EVENT_SYS_CPU_TIME] = {"sysCpuTime", "ns", "Processor time in system calls", CACHE_COUNT},
};

static void add_event(Profile *profile, const Settings *settings, EventKind kind) {
  AUTO_ARENA Arena arena = {0};
  Str description = str_from(EVENTS[kind].description);
  if (EVENTS[kind].cache != CACHE_COUNT) {
    CacheShape shape = settings->caches[EVENTS[kind].cache];
    description = str_format(&arena, "%s (%" PRIu64 " bytes, %u ways, lines of %u)",
                             description.data, shape.size, shape.ways, shape.line_size);
  }
  Event event = {.name = profile_intern(profile, str_from(EVENTS[kind].name)),
                 .unit = profile_intern(profile, str_from(EVENTS[kind].unit)),
                 .description = profile_intern(profile, description)};
  VEC_PUSH(&profile->events, event);
}

void events_add(Profile *profile, const Settings *settings) {
  add_event(profile, settings, EVENT_NONE);
  EACH_EVENT (event, settings->events)
    add_event(profile, settings, event);
}

static Str describe_cache(Arena *arena, CacheName name, CacheShape shape) {
  Str ways =
      shape.ways == 1 ? STR("direct-mapped") : str_format(arena, "%u-way associative", shape.ways);
  return str_format(arena, "%s cache: %" PRIu64 " B, %u B, %s", CACHE_NAMES[name], shape.size,
                    shape.line_size, ways.data);
}

void events_describe_parts(Profile *profile, const Settings *settings) {
  if (!(settings->events & CACHE_EVENTS))
    return;
  VEC_EACH (part, &profile->parts) {
    AUTO_ARENA Arena arena = {0};
    Str text = profile_string(profile, part->description);
    for (CacheName name = CACHE_COUNT; name--;)
      text = str_format(&arena, "%s%s%s", describe_cache(&arena, name, settings->caches[name]).data,
                        text.size ? "\n" : "", text.data);
    part->description = profile_intern(profile, text);
  }
}
