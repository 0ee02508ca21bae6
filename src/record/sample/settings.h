// What to sample, and how. It does not change once sampling has begun.
#pragma once
#include "base/time_units.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

enum { USUAL_FREQUENCY_HZ = 999, HIGHEST_FREQUENCY_HZ = 20000, MOST_SAMPLED_EVENTS = 16 };

#define PTRACE_WARNING                                                                             \
  "stopping threads with ptrace can cut their reads and writes short, and end waits with EINTR"
#define AGENT_FILE "libexec/quern/sampler.so"

// How running threads are sampled. Waiting ones are always read through /proc.
typedef enum {
  ROUTE_ANY,
  ROUTE_PERF,   // Perf events, which also tell of each switch, fork and mapping.
  ROUTE_TIMER,  // The agent's timers; all else is polled.
  ROUTE_PTRACE, // Threads are stopped; all else is polled.
  ROUTE_COUNT,
} Route;

typedef enum { TARGET_PROGRAM, TARGET_PROCESS, TARGET_SYSTEM } SampleTarget;

typedef struct {
  const char *name;
  uint32_t type;
  uint64_t config;
  bool excludes_user, excludes_kernel;
} SampledEvent;

typedef struct {
  SampleTarget target;
  pid_t process; // For TARGET_PROCESS.
  Route route;
  uint32_t frequency_hz;
  VEC(SampledEvent) events; // Those of -e.
  bool may_preload, wants_frames, wants_wakeups;

  // Found out while sampling is set up.
  bool sees_kernel;
  uint64_t perf_copy_size; // Of a stack; 0 without perf events.
} SampleSettings;

static inline int64_t settings_period_ns(const SampleSettings *settings) {
  return NS_PER_S / settings->frequency_hz;
}

// The kernel's, which bounds the rate of the agent's timers.
static inline int64_t settings_tick_ns(void) {
  struct timespec tick;
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec;
}

// The mean time between two rounds of the collector, and so between two looks at a thread.
static inline int64_t settings_round_ns(const SampleSettings *settings) {
  enum { SHORTEST_NS = NS_PER_MS / 4, LONGEST_NS = 4 * NS_PER_MS };
  int64_t round_ns = 2 * settings_period_ns(settings);
  return round_ns < SHORTEST_NS ? SHORTEST_NS : round_ns > LONGEST_NS ? LONGEST_NS : round_ns;
}
