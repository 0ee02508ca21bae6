// How threads spent their lives: on the CPU, and off it by cause. Hiding takes the causes away, so
// give these a profile from before it. Without TimeEvents every figure is 0.
#pragma once
#include "analysis/values.h"
#include "analysis/wait_groups.h"

typedef struct {
  int64_t cpu_ns, off_cpu_ns;
  int64_t cause_ns[WAIT_CAUSE_COUNT]; // They add up to `off_cpu_ns`.
} TimeSpent;

typedef struct {
  TimeSpent all;
  const TimeSpent *threads;           // By id.
  size_t thread_count, process_count; // Of those that spent any.
  int64_t elapsed_ns;                 // While any of them lived; 0 if that is not known.
} ThreadTimes;

ThreadTimes thread_times_new(Arena *arena, const Profile *profile);

// The time in which any of the chosen threads lived. `chosen` is by thread.
int64_t thread_times_elapsed(const Profile *profile, const bool *chosen);

// Off-CPU time by site and cause. A thread is made to wait for a processor wherever it happens to
// be, so that time is left out.
WaitGroups thread_times_waits(Arena *arena, const Profile *profile);

// The same, with counts of wake-ups in place of the times. There are none unless they were
// recorded.
WaitGroups thread_times_wakeups(Arena *arena, const Profile *profile);

static inline int64_t time_spent_wall(const TimeSpent *spent) {
  return value_sum(spent->cpu_ns, spent->off_cpu_ns);
}

// Running, or waiting only for a processor.
static inline int64_t time_spent_ready(const TimeSpent *spent) {
  return value_sum(spent->cpu_ns, spent->cause_ns[WAIT_RUNNABLE]);
}
