// The events of a profile that follows its threads on and off the CPU, as `quern sample` does.
#pragma once
#include "analysis/values.h"
#include "model/profile.h"

#define WALL_EVENT "wall_ns"
#define NO_EVENT UINT32_MAX

typedef struct {
  bool exist; // Otherwise the rest mean nothing.
  EventId cpu, off_cpu;
} TimeEvents;

TimeEvents time_events_find(const Profile *profile);

// On the CPU and off it, or 0 without such times. `values` is by event.
static inline int64_t time_events_wall(TimeEvents times, const int64_t *values) {
  return times.exist ? value_sum(values[times.cpu], values[times.off_cpu]) : 0;
}

// Returns NO_EVENT if there is none of that name.
EventId event_named(const Profile *profile, Str name);
