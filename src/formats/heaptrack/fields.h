// The fields of a line of a heaptrack file: hexadecimal numbers, each after a space.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// The line must end in a NUL. Leaves `at` alone unless there is such a number, of up to 64 bits.
static inline bool fields_take(const char **at, uint64_t *value) {
  enum { DIGIT_BITS = 4, MOST_DIGITS = 16, DECIMAL_DIGITS = 10, LETTERS = 6 };
  if (**at != ' ')
    return false;
  const char *first = *at + 1, *next = first;
  uint64_t sum = 0;
  for (;; next++) {
    unsigned digit = (unsigned)(*next - '0'), letter = (unsigned)(*next - 'a');
    if (digit >= DECIMAL_DIGITS && letter >= LETTERS)
      break;
    sum = sum << DIGIT_BITS | (digit < DECIMAL_DIGITS ? digit : letter + DECIMAL_DIGITS);
  }
  if (next == first || next - first > MOST_DIGITS || (*next && *next != ' ' && *next != '\t'))
    return false;
  *at = next;
  *value = sum;
  return true;
}

static inline bool fields_are_over(const char *at) {
  while (*at == ' ' || *at == '\t')
    at++;
  return !*at;
}
