// Reads the clock 1,000 times through the vDSO, each time between two readings from the kernel.
#include "check.h"

#include <sys/syscall.h>
#include <time.h>

static long nanoseconds(struct timespec time) {
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(void) {
  for (int i = 0; i < 1000; i++) {
    struct timespec before, now, after;
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &before) == 0);
    CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &after) == 0);
    CHECK(nanoseconds(before) <= nanoseconds(now) && nanoseconds(now) <= nanoseconds(after));
  }
}
