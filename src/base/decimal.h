// Fixed-point numbers as text, exactly and whatever the locale. The number is `value`
// divided by ten to the power `decimals`, which is at most 18.
#pragma once
#include <stdint.h>

typedef struct {
  char text[32];
} Decimal;

// "-1234567.50"
Decimal decimal_plain(int64_t value, uint32_t decimals);

// "-1,234,567.50"
Decimal decimal_grouped(int64_t value, uint32_t decimals);
