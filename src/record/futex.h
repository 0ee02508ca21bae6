// Waiting on a word in memory that is shared with the profiled processes.
#pragma once
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline void futex_wake_all(_Atomic uint32_t *word) {
  syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

// May return early. Without `patience`, there is no limit.
static inline void futex_wait_while(_Atomic uint32_t *word, uint32_t value,
                                    const struct timespec *patience) {
  syscall(SYS_futex, word, FUTEX_WAIT, value, patience);
}
