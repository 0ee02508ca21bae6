// A figure before and after, in words and in cells.
#pragma once
#include "query/diff/comparison.h"
#include "terminal/text_table.h"

// What figures are counted in.
typedef struct {
  Str unit;
  uint32_t decimals;
} Scale;

// "1,234,567" or "1.25 s", and in brief "1.23M".
Cell change_amount(Arena *arena, Scale scale, int64_t value);

// "+1,234", warm for a rise, and dim if it is within the noise.
Cell change_signed(Arena *arena, Scale scale, Difference difference);

// "1,000 → 1,234", or one figure if they are equal. A side that is absent is a dash.
Cell change_both(Terminal *terminal, Scale scale, Difference difference,
                 const bool present[SIDE_COUNT]);

// "+12.3%", or past a doubling "87.0x more" or "87.0x less". Empty where a side is 0.
Str change_ratio(Arena *arena, double base, double new);
