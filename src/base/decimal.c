#include "base/decimal.h"

#include "base/radix.h"

#include <stdbool.h>
#include <stddef.h>

enum { DIGITS_IN_GROUP = 3 };

static Decimal format(int64_t value, uint32_t decimals, bool grouped) {
  char reversed[sizeof(Decimal)];
  size_t size = 0;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  for (uint32_t place = 0; rest || place <= decimals; place++, rest /= DECIMAL) {
    if (place && place == decimals)
      reversed[size++] = '.';
    else if (grouped && place > decimals && (place - decimals) % DIGITS_IN_GROUP == 0)
      reversed[size++] = ',';
    reversed[size++] = (char)('0' + rest % DECIMAL);
  }
  if (value < 0)
    reversed[size++] = '-';

  Decimal decimal = {0};
  for (size_t i = 0; i < size; i++)
    decimal.text[i] = reversed[size - 1 - i];
  return decimal;
}

Decimal decimal_plain(int64_t value, uint32_t decimals) {
  return format(value, decimals, false);
}

Decimal decimal_grouped(int64_t value, uint32_t decimals) {
  return format(value, decimals, true);
}
