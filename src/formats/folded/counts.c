#include "formats/folded/counts.h"

#include "base/radix.h"
#include "formats/text_cursor.h"

// Further decimals are the noise of floating point, and would leave no room for the whole part.
enum { MOST_DECIMALS = 12, LARGEST_EXPONENT = 9999 };

static bool read_sign(Cursor *at) {
  bool is_negative = **at == '-';
  *at += is_negative || **at == '+';
  return is_negative;
}

static bool append_digit(Count *count, char digit) {
  int64_t digits;
  if (__builtin_mul_overflow(count->digits, DECIMAL, &digits) ||
      __builtin_add_overflow(digits, digit - '0', &digits))
    return false;
  count->digits = digits;
  return true;
}

static bool read_digits(Cursor *at, Count *count) {
  bool has_digit = false, is_full = false, is_fraction = false;
  for (; is_digit(**at) || (**at == '.' && !is_fraction); ++*at) {
    if (**at == '.') {
      is_fraction = true;
      continue;
    }
    has_digit = true;
    is_full = is_full || !append_digit(count, **at);
    count->is_rounded |= is_full && **at != '0';
    count->exponent += is_full - is_fraction;
  }
  return has_digit;
}

static bool read_exponent(Cursor *at, Count *count) {
  if (!scan_char(at, 'e') && !scan_char(at, 'E'))
    return true;
  bool is_negative = read_sign(at);
  uint64_t exponent;
  if (!scan_number(at, &exponent) || exponent > LARGEST_EXPONENT)
    return false;
  count->exponent += is_negative ? -(int32_t)exponent : (int32_t)exponent;
  return true;
}

bool count_cut(Str *line, Count *count) {
  Cursor end = line->data + line->size, start = end;
  while (start > line->data && !is_blank(start[-1]))
    start--;
  if (start == line->data || start == end)
    return false;
  Cursor at = start;
  bool is_negative = read_sign(&at);
  *count = (Count){0};
  if (!read_digits(&at, count) || !read_exponent(&at, count) || at != end)
    return false;
  if (!count->digits)
    count->exponent = 0;
  for (; count->exponent < 0 && count->digits % DECIMAL == 0; count->exponent++)
    count->digits /= DECIMAL;
  if (is_negative)
    count->digits = -count->digits;
  while (start > line->data && is_blank(start[-1]))
    start--;
  line->size = (size_t)(start - line->data);
  return true;
}

static int64_t divide_rounding(int64_t value) {
  return value / DECIMAL + value % DECIMAL / (DECIMAL / 2);
}

static bool add_scaled(Counts *counts, uint32_t row, Count count) {
  int64_t value = count.digits;
  int32_t shift = count.exponent + (int32_t)counts->decimals;
  for (; shift > 0; shift--)
    if (__builtin_mul_overflow(value, DECIMAL, &value))
      return false;
  counts->is_rounded |= shift < 0 || count.is_rounded;
  for (; shift < 0 && value; shift++)
    value = shift == -1 ? divide_rounding(value) : value / DECIMAL;
  return cost_column_add(&counts->column, row, value);
}

static void drop_decimal(Counts *counts) {
  counts->decimals--;
  counts->is_full = true;
  counts->column.magnitude = 0;
  VEC_EACH (value, &counts->column.values) {
    counts->is_rounded |= *value % DECIMAL != 0;
    *value = divide_rounding(*value);
    counts->column.magnitude += llabs(*value);
  }
}

bool counts_add(Counts *counts, uint32_t row, Count count) {
  while (-count.exponent > (int32_t)counts->decimals && counts->decimals < MOST_DECIMALS &&
         !counts->is_full && cost_column_add_decimal(&counts->column))
    counts->decimals++;
  while (!add_scaled(counts, row, count)) {
    if (!counts->decimals)
      return false;
    drop_decimal(counts);
  }
  return true;
}
