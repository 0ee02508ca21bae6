// Nine lines in ten are like "+3 * 120 4": numbers with single spaces, and a line end. These are
// read where they lie in the input, in one pass. A line of any other form fails here.
#pragma once
#include "formats/callgrind/scan.h"

// Most are of one digit.
static inline bool plain_line_number(Cursor *at, uint64_t *number) {
  if (!is_digit(**at) || (*at)[1] > ' ')
    return scan_number(at, number);
  *number = (uint64_t)(*(*at)++ - '0');
  return true;
}

// One field of a position, and the space after it.
static inline bool plain_line_position(Cursor *at, uint64_t *value) {
  char sign = **at;
  bool is_relative = sign == '+' || sign == '-';
  if (!scan_char(at, '*')) {
    *at += is_relative;
    uint64_t number;
    if (!plain_line_number(at, &number))
      return false;
    *value = (is_relative ? *value : 0) + (sign == '-' ? -number : number);
  }
  return scan_char(at, ' ');
}

// The costs, and the line's end.
static inline bool plain_line_costs(Cursor *at, int64_t *costs, size_t limit, size_t *count) {
  *count = 0;
  for (uint64_t cost; *count < limit && plain_line_number(at, &cost);) {
    if (cost > INT64_MAX)
      return false;
    costs[(*count)++] = (int64_t)cost;
    if (!scan_char(at, ' '))
      break;
  }
  scan_char(at, '\r');
  return scan_char(at, '\n');
}
