// Integers as a .quern file stores them: 64-bit two's complement, zigzag-mapped
// (0, -1, 1, -2 become 0, 1, 2, 3), then as unsigned LEB128.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INTEGER_SIZE_LIMIT = 10, INTEGER_GROUP_BITS = 7, INTEGER_CONTINUES = 0x80, SIGN_BIT = 63 };

// Returns the end of what it wrote.
static inline uint8_t *integer_put(uint8_t *at, uint64_t value) {
  uint64_t rest = value << 1 ^ -(value >> SIGN_BIT);
  for (; __builtin_expect(rest >= INTEGER_CONTINUES, 0); rest >>= INTEGER_GROUP_BITS)
    *at++ = (uint8_t)(rest | INTEGER_CONTINUES);
  *at++ = (uint8_t)rest;
  return at;
}

// Advances `at`. Returns false if the integer passes `end` or 64 bits.
static inline bool integer_get(const uint8_t **at, const uint8_t *end, uint64_t *value) {
  uint64_t mapped = 0;
  for (int shift = 0; *at < end; shift += INTEGER_GROUP_BITS) {
    uint64_t byte = *(*at)++;
    if (shift == SIGN_BIT && byte > 1)
      return false;
    mapped |= (byte & (INTEGER_CONTINUES - 1)) << shift;
    if (byte < INTEGER_CONTINUES) {
      *value = mapped >> 1 ^ -(mapped & 1);
      return true;
    }
  }
  return false;
}
