// How a cost grows with the size of the input. It is judged by the steps from one size to the next,
// in which a fixed cost, however large, plays no part.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { FEWEST_SIZES = 3, MOST_SIZES = 64 };

typedef enum {
  GROWTH_CONSTANT,
  GROWTH_LOG,
  GROWTH_LINEAR,
  GROWTH_N_LOG_N,
  GROWTH_SQUARE,
  GROWTH_CUBE,
  GROWTH_UNCLEAR,
} GrowthClass;

extern const char *const GROWTH_NAMES[];

// The sizes rise from at least 1, and their count is within the bounds above.
typedef struct {
  const double *sizes, *costs;
  size_t count;
} Series;

typedef struct {
  GrowthClass class;
  double exponent; // Between the two largest sizes, of the cost less its fixed part.
  // Past the largest size, the cost gains factor × the class + lower × the next lower power. An
  // unclear one gains factor × n^power, and nothing unless it has risen steadily.
  double factor, lower, power;
} Growth;

Growth growth_fit(Series series);

// For a size no less than the largest.
double growth_project(const Growth *growth, Series series, double size);
