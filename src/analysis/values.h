// Arithmetic on rows of `width` values, one for each event. Sums wrap rather than trap:
// validation keeps any sum of distinct rows in range, and the others are clamped afterwards.
#pragma once
#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

// Which figures of a row are not exact.
typedef enum { ESTIMATE_SELF = 1 << 0, ESTIMATE_INCLUSIVE = 1 << 1 } Estimate;

static inline int64_t *values_new(Arena *arena, size_t rows, size_t width) {
  return arena_new(arena, rows, width * sizeof(int64_t));
}

static inline int64_t value_sum(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t value_difference(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline int64_t value_min(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t value_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline uint64_t value_magnitude(int64_t value) {
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline void values_add(int64_t *sum, const int64_t *values, size_t width) {
  for (size_t i = 0; i < width; i++)
    sum[i] = value_sum(sum[i], values[i]);
}

static inline void values_subtract(int64_t *sum, const int64_t *values, size_t width) {
  for (size_t i = 0; i < width; i++)
    sum[i] = value_difference(sum[i], values[i]);
}

static inline bool values_are_zero(const int64_t *values, size_t width) {
  for (size_t i = 0; i < width; i++)
    if (values[i])
      return false;
  return true;
}

// Takes from `*amount` the part that `weight` is of `*weight_left`, and uses that weight up.
// The last weight takes all that is left, so the parts add up exactly.
static inline int64_t value_take_share(int64_t *amount, uint64_t weight, uint64_t *weight_left) {
  if (!weight)
    return 0;
  int64_t share =
      weight >= *weight_left ? *amount : (int64_t)((__int128)*amount * weight / *weight_left);
  *amount -= share;
  *weight_left -= weight;
  return share;
}
