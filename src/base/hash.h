// Hashes for in-memory tables. Nothing stored in a file depends on them.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <string.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

// One multiplication, which is enough for addresses.
static inline uint32_t hash_quickly(uint64_t word) {
  return word * GOLDEN_RATIO >> 32;
}

static inline uint64_t hash_word(uint64_t word) {
  word = (word ^ word >> 32) * GOLDEN_RATIO;
  word = (word ^ word >> 29) * GOLDEN_RATIO;
  return word ^ word >> 32;
}

static inline uint64_t hash_str(Str str) {
  uint64_t hash = str.size;
  for (size_t at = 0; at < str.size; at += sizeof hash) {
    uint64_t word = 0;
    if (str.size - at >= sizeof word)
      memcpy(&word, str.data + at, sizeof word);
    else
      memcpy(&word, str.data + at, str.size - at);
    hash = hash_word(hash ^ word);
  }
  return hash;
}
