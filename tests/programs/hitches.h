// The work of a frame, with two planted hitches. The first frame is 1.
#pragma once
#include "check.h"

#include <time.h>

enum { BUSY_FRAME = 20, SLEEPY_FRAME = 30, USUAL_MS = 2, BUSY_MS = 150, SLEEPY_MS = 100 };

static inline __attribute__((always_inline)) long cpu_time_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#define COMPUTE_FOR(ms)                                                                            \
  for (long end_us = cpu_time_us() + (ms)*1000L; cpu_time_us() < end_us;)                          \
    for (volatile int i = 0; i < 20000; i++)

static KEEP void move_things(void) {
  COMPUTE_FOR(USUAL_MS) continue;
}

static KEEP void rebuild_index(void) {
  COMPUTE_FOR(BUSY_MS) continue;
}

static KEEP int load_level(void) {
  return usleep(SLEEPY_MS * 1000) + 1;
}

static inline void update(int frame) {
  move_things();
  if (frame == BUSY_FRAME)
    rebuild_index();
  if (frame == SLEEPY_FRAME)
    load_level();
}
