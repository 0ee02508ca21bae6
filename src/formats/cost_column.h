// One event's values by row, which can be scaled when a later value has more decimals.
#pragma once
#include "base/radix.h"
#include "model/profile.h"

// Zeroed, it is empty and ready. Rows past the end of `values` are 0.
typedef struct {
  Values values;
  int64_t magnitude; // Of all that was added, so no sum of rows overflows.
} CostColumn;

// These two change nothing and return false if the magnitude would overflow.
static inline bool cost_column_add(CostColumn *column, uint32_t row, int64_t value) {
  int64_t magnitude;
  if (value < 0 ? __builtin_sub_overflow(column->magnitude, value, &magnitude)
                : __builtin_add_overflow(column->magnitude, value, &magnitude))
    return false;
  column->magnitude = magnitude;
  if (row >= column->values.count)
    VEC_RESIZE(&column->values, (size_t)row + 1);
  column->values.items[row] += value;
  return true;
}

static inline bool cost_column_add_decimal(CostColumn *column) {
  if (column->magnitude > INT64_MAX / DECIMAL)
    return false;
  column->magnitude *= DECIMAL;
  VEC_EACH (value, &column->values)
    *value *= DECIMAL;
  return true;
}
