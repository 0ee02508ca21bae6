// Characters and numbers in text that ends in a NUL. A cursor moves past what a function accepts.
#pragma once
#include "base/radix.h"

#include <stdbool.h>
#include <stdint.h>

typedef const char *Cursor;

static inline bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline void scan_blanks(Cursor *at) {
  while (is_blank(**at))
    ++*at;
}

static inline bool scan_char(Cursor *at, char wanted) {
  if (**at != wanted)
    return false;
  ++*at;
  return true;
}

bool scan_long_number(Cursor *at, uint64_t *number);

// Decimal, or hexadecimal after "0x". Fails, without moving, if there is none or it overflows.
static inline bool scan_number(Cursor *at, uint64_t *number) {
  enum { DIGITS_THAT_ALWAYS_FIT = 19 };
  Cursor end = *at;
  uint64_t value = 0;
  for (; is_digit(*end); end++)
    value = value * DECIMAL + (uint64_t)(*end - '0');
  if (end == *at)
    return false;
  if (__builtin_expect(*end == 'x' || *end == 'X' || end - *at > DIGITS_THAT_ALWAYS_FIT, 0)) {
    // Copies, so that the caller's variables can stay in registers.
    Cursor long_end = *at;
    uint64_t long_value;
    if (!scan_long_number(&long_end, &long_value))
      return false;
    end = long_end;
    value = long_value;
  }
  *at = end;
  *number = value;
  return true;
}
