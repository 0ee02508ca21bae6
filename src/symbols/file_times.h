// Compares the times at which files were written.
#pragma once
#include <stdbool.h>
#include <time.h>

static inline bool file_time_is_after(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}
