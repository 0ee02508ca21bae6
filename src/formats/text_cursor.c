#include "formats/text_cursor.h"

#include <string.h>

// 16 or more for what is no digit. Without branches, since digits and letters come in no order.
static unsigned digit_value(char c) {
  const unsigned ten = 10, lower_case = 'a' - 'A';
  unsigned digit = (uint8_t)(c - '0'), letter = (uint8_t)((c | lower_case) - 'a') + ten;
  return digit < ten ? digit : letter;
}

bool scan_long_number(Cursor *at, uint64_t *number) {
  Cursor digits = *at;
  bool is_hexadecimal = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
  if (is_hexadecimal)
    digits += strlen("0x");
  const unsigned base = is_hexadecimal ? 16 : 10;
  Cursor end = digits;
  uint64_t value = 0;
  for (unsigned digit; (digit = digit_value(*end)) < base; end++)
    if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value))
      return false;
  if (end == digits)
    return false;
  *at = end;
  *number = value;
  return true;
}
