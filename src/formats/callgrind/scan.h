// Scans a line of a Callgrind file. A cursor points into text that ends in a NUL,
// and moves past what a function accepts.
#pragma once
#include "base/error.h"
#include "base/str.h"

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

// Skips blanks, and tells whether only a comment or nothing is left.
static inline bool scan_end(Cursor *at) {
  scan_blanks(at);
  return **at == '\0' || **at == '#';
}

// Skips blanks, and returns what stands before the next blank or character of `stops`.
Str scan_word(Cursor *at, const char *stops);

// Returns the rest of the line, less the blanks around it.
Str scan_rest(Cursor *at);

// Sets an error that says what was expected and quotes what is there; returns false.
bool scan_fail(Cursor at, const char *expected, Error *error);

// Likewise, but says so where a number is only too large.
bool scan_fail_number(Cursor at, const char *expected, Error *error);
bool scan_fail_surplus(size_t limit, Error *error);

// Whether the error came from scan_fail().
bool scan_error_is_syntax(const Error *error);

bool scan_long_number(Cursor *at, uint64_t *number);

// Decimal, or hexadecimal after "0x". Fails, without moving, if there is none or it overflows.
static inline bool scan_number(Cursor *at, uint64_t *number) {
  enum { DIGITS_THAT_ALWAYS_FIT = 19, BASE = 10 };
  Cursor end = *at;
  uint64_t value = 0;
  for (; is_digit(*end); end++)
    value = value * BASE + (uint64_t)(*end - '0');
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

static inline bool is_field_end(char c) {
  return c == '\0' || is_blank(c);
}

// A number from 0 to INT64_MAX, after any blanks.
bool scan_count(Cursor *at, int64_t *count, Error *error);

// The costs that end a line: at most `limit`, each a signed number, or "." for zero.
bool scan_costs(Cursor *at, int64_t *costs, size_t limit, size_t *count, Error *error);
