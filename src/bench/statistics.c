#include "bench/statistics.h"

#include <math.h>

// The 99.5th percentile of Student's t, by degrees of freedom from 1.
static const double T[2 * (MOST_SERIES - 1)] = {63.657, 9.925, 5.841, 4.604,
                                                4.032,  3.707, 3.499, 3.355};
static const double GREATEST = 0x1p62;

void runs_add(Runs *runs, int64_t value) {
  int64_t *least = &runs->least[runs->runs % MOST_SERIES];
  *least = runs->runs++ < MOST_SERIES ? value : value_min(*least, value);
}

int64_t runs_value(const Runs *runs) {
  __int128 sum = 0;
  for (uint32_t i = 0; i < runs_series(runs); i++)
    sum += runs->least[i];
  return runs->runs ? (int64_t)(sum / runs_series(runs)) : 0;
}

// Of the mean.
static double variance_of(const Runs *runs) {
  uint32_t count = runs_series(runs);
  int64_t mean = runs_value(runs);
  double squares = 0;
  for (uint32_t i = 0; i < count; i++)
    squares += pow((double)value_difference(runs->least[i], mean), 2);
  return count > 1 ? squares / (count - 1) / count : 0;
}

int64_t runs_error(const Runs *runs) {
  uint32_t count = runs_series(runs);
  return count > 1 ? llround(fmin(GREATEST, T[count - 2] * sqrt(variance_of(runs)))) : 0;
}

static double welch_error(const Runs *const both[SIDE_COUNT]) {
  double variance = 0, divisor = 0;
  EACH_SIDE (side) {
    double own = variance_of(both[side]);
    variance += own;
    divisor += own > 0 ? own * own / (runs_series(both[side]) - 1) : 0;
  }
  if (variance == 0)
    return 0;
  const double rounding = 1e-9;
  size_t freedom = (size_t)fmax(1, variance * variance / divisor + rounding);
  return T[freedom - 1] * sqrt(variance);
}

double runs_drift(const Runs *base, const Runs *new) {
  return base->pace_ns && new->pace_ns
             ? ((double)new->pace_ns / (double)base->pace_ns - 1) * (double)base->busy_ns
             : 0;
}

double runs_scatter(const Gauge *gauge, const Runs *base, const Runs *new) {
  double floor =
      fmax((double)gauge->least_change, gauge->least_share * fabs((double)runs_value(base)));
  return fmax(floor, welch_error((const Runs *[]){base, new}));
}

Difference runs_compare(const Gauge *gauge, const Runs *base, const Runs *new) {
  Difference difference = {.of = {runs_value(base), runs_value(new)}};
  double drift = runs_drift(base, new);
  bool is_along = (drift > 0) == (difference_change(difference) > 0);
  difference.noise =
      (int64_t)fmin(GREATEST, runs_scatter(gauge, base, new) + (is_along ? fabs(drift) : 0));
  return difference;
}
