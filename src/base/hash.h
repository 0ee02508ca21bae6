// Hashes for in-memory tables. Nothing stored in a file depends on them.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t word) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  word = (word ^ word >> 32) * golden_ratio;
  word = (word ^ word >> 29) * golden_ratio;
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
