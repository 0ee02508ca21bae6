// Reading and writing the program's memory at addresses that it chose, where a
// bad one must give an error and not a crash.
#pragma once
#include "translator/kernel/signal_mask.h"

// Returns how many bytes could be read.
static inline size_t guest_read_some(void *to, uint64_t from, size_t size) {
  return size - signal_mask_copy(to, (const void *)from, size);
}

static inline bool guest_read(void *to, uint64_t from, size_t size) {
  return guest_read_some(to, from, size) == size;
}

static inline bool guest_write(uint64_t to, const void *from, size_t size) {
  return signal_mask_copy((void *)to, from, size) == 0;
}

// Returns the string's length, -EFAULT, or -ENAMETOOLONG with `to` full.
int64_t guest_read_string(char *to, uint64_t from, size_t capacity);
