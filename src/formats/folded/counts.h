// The counts of folded stacks: decimal numbers, kept exactly where 64 bits allow.
#pragma once
#include "formats/cost_column.h"

// The number is `digits` times ten to the power `exponent`.
typedef struct {
  int64_t digits;
  int32_t exponent;
  bool is_rounded; // It had more digits than fit.
} Count;

// Zeroed, it is empty and ready. The values are scaled by ten to the power `decimals`.
typedef struct {
  CostColumn column;
  uint32_t decimals;
  bool is_rounded;
  bool is_full; // It had to give up a decimal, and takes no more.
} Counts;

// Takes a number such as "12", "-0.5" or "1e+06", and the blanks before it, off the end of `line`.
// Fails unless it is a field of its own. A blank, a line ending or a NUL must follow the line.
bool count_cut(Str *line, Count *count);

// Fails if even the whole part of the total overflows.
bool counts_add(Counts *counts, uint32_t row, Count count);
