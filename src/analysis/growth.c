#include "analysis/growth.h"

#include <math.h>

const char *const GROWTH_NAMES[] = {"constant", "log n", "n", "n log n", "n²", "n³", "unclear"};

// Less change than this is none, unless it is much and follows a class closely.
static const double LEAST_SHARE = 0.02, LEAST_SHARE_IF_UNEVEN = 0.1, LEAST_UNITS = 1000;

// How far the steps' exponent may be from a class's, and how far they may scatter about it.
static const double CLOSE_DRIFT = 0.03, LOOSE_DRIFT = 0.2, MOST_SCATTER = 0.15;
static const double MOST_MIXED_ERROR = 0.02, ROUNDING = 1e-5;

// An exponential fits no power well, and must be followed all the same.
static const double LEAST_EXPLOSIVE_POWER = 4;

static double shape(GrowthClass class, double n) {
  switch (class) {
  case GROWTH_LOG:
    return log(n);
  case GROWTH_LINEAR:
    return n;
  case GROWTH_N_LOG_N:
    return n * log(n);
  case GROWTH_SQUARE:
    return n * n;
  case GROWTH_CUBE:
    return n * n * n;
  default:
    return 0;
  }
}

static GrowthClass lower_power(GrowthClass class) {
  return class == GROWTH_CUBE ? GROWTH_SQUARE : GROWTH_LINEAR;
}

// Steps are numbered by the size that they lead to.
static double cost_step(Series series, size_t i) {
  return series.costs[i] - series.costs[i - 1];
}

static double shape_step(GrowthClass class, Series series, size_t i) {
  return shape(class, series.sizes[i]) - shape(class, series.sizes[i - 1]);
}

typedef struct {
  double drift, scatter;
} Misfit;

// The steps of the cost over those of the class are level if it fits. This is the slope of their
// logarithms, by least squares, and what is left about that line.
static Misfit misfit_of(GrowthClass class, Series series) {
  double count = (double)series.count - 1, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (size_t i = 1; i < series.count; i++) {
    double place = log(series.sizes[i] * series.sizes[i - 1]) / 2;
    double ratio = log(cost_step(series, i) / shape_step(class, series, i));
    x += place;
    y += ratio;
    xx += place * place;
    xy += place * ratio;
    yy += ratio * ratio;
  }
  double together = xy - x * y / count, drift = together / (xx - x * x / count);
  return (Misfit){drift, sqrt(fmax(0, yy - y * y / count - drift * together) / count)};
}

static double power_step(double power, Series series, size_t i) {
  return pow(series.sizes[i], power) - pow(series.sizes[i - 1], power);
}

// The worst step's error under the one power of n that suits the first step and the last.
static double error_of_any_power(Series series) {
  const int halvings = 40;
  size_t last = series.count - 1;
  double low = 1, high = 3, error = 0;
  for (int i = 0; i < halvings; i++) {
    double middle = (low + high) / 2;
    bool is_too_low = power_step(middle, series, last) / power_step(middle, series, 1) <
                      cost_step(series, last) / cost_step(series, 1);
    *(is_too_low ? &low : &high) = middle;
  }
  double factor = cost_step(series, 1) / power_step(low, series, 1);
  for (size_t i = 1; i <= last; i++)
    error = fmax(error, fabs(factor * power_step(low, series, i) / cost_step(series, i) - 1));
  return error;
}

// A power with much of the next lower one, as a nested loop has at small sizes. Two steps would fit
// anything.
static bool fit_mixed(GrowthClass class, Series series, Growth *growth) {
  double high[MOST_SIZES], low[MOST_SIZES], hh = 0, hl = 0, ll = 0, h = 0, l = 0;
  for (size_t i = 1; i < series.count; i++) {
    high[i] = shape_step(class, series, i) / cost_step(series, i);
    low[i] = shape_step(lower_power(class), series, i) / cost_step(series, i);
    hh += high[i] * high[i];
    hl += high[i] * low[i];
    ll += low[i] * low[i];
    h += high[i];
    l += low[i];
  }
  double determinant = hh * ll - hl * hl, error = 0;
  *growth =
      (Growth){class, .factor = (h * ll - l * hl) / determinant, (l * hh - h * hl) / determinant};
  for (size_t i = 1; i < series.count; i++)
    error = fmax(error, fabs(growth->factor * high[i] + growth->lower * low[i] - 1));
  // The less of the last step that the power explains, the more exactly it must do so: a little of
  // a square looks much like n log n.
  double share = growth->factor * high[series.count - 1];
  return series.count > FEWEST_SIZES && share > LEAST_SHARE && growth->lower > 0 &&
         error < MOST_MIXED_ERROR * pow(share, 3) + ROUNDING &&
         error < error_of_any_power(series) / 2;
}

static Growth fit_rising(Series series, bool *is_close) {
  GrowthClass best = GROWTH_LOG;
  for (GrowthClass class = best; class < GROWTH_UNCLEAR; class ++)
    if (fabs(misfit_of(class, series).drift) < fabs(misfit_of(best, series).drift))
      best = class;
  Misfit misfit = misfit_of(best, series);
  size_t last = series.count - 1;
  Growth mixed, plain = {best, .factor = cost_step(series, last) / shape_step(best, series, last)};
  *is_close = true;
  if (fit_mixed(GROWTH_SQUARE, series, &mixed) || fit_mixed(GROWTH_CUBE, series, &mixed))
    return mixed;
  *is_close = fabs(misfit.drift) < CLOSE_DRIFT && misfit.scatter < CLOSE_DRIFT;
  if (fabs(misfit.drift) < LOOSE_DRIFT && misfit.scatter < MOST_SCATTER)
    return plain;
  misfit = misfit_of(GROWTH_LINEAR, series);
  Growth unclear = {GROWTH_UNCLEAR, .power = 1 + misfit.drift};
  double step = power_step(unclear.power, series, last);
  bool is_steady = unclear.power > 0 && isfinite(step) &&
                   (misfit.scatter < MOST_SCATTER || unclear.power > LEAST_EXPLOSIVE_POWER);
  unclear.factor = is_steady ? cost_step(series, last) / step : 0;
  return unclear;
}

// A logarithm has no fixed part of its own: it is the same but for the unit of n.
static double measure_exponent(const Growth *growth, Series series) {
  size_t last = series.count - 1;
  double fixed = 0, smallest = series.sizes[0];
  if (growth->class > GROWTH_LOG && growth->class < GROWTH_UNCLEAR)
    fixed = series.costs[0] - growth->factor * shape(growth->class, smallest) -
            growth->lower * shape(lower_power(growth->class), smallest);
  fixed = fmax(0, fixed);
  return log(fmax(1, series.costs[last] - fixed) / fmax(1, series.costs[last - 1] - fixed)) /
         log(series.sizes[last] / series.sizes[last - 1]);
}

Growth growth_fit(Series series) {
  double least = series.costs[0], most = least;
  bool rises = true, is_close = false;
  for (size_t i = 1; i < series.count; i++) {
    least = fmin(least, series.costs[i]);
    most = fmax(most, series.costs[i]);
    rises &= cost_step(series, i) > 0;
  }
  Growth growth = rises ? fit_rising(series, &is_close) : (Growth){.class = GROWTH_UNCLEAR};
  double least_share = growth.class == GROWTH_UNCLEAR ? LEAST_SHARE_IF_UNEVEN : LEAST_SHARE;
  if (most - least <= least_share * most && !(is_close && most - least >= LEAST_UNITS))
    growth = (Growth){.class = GROWTH_CONSTANT};
  growth.exponent = measure_exponent(&growth, series);
  return growth;
}

double growth_project(const Growth *growth, Series series, double size) {
  double largest = series.sizes[series.count - 1], cost = series.costs[series.count - 1];
  GrowthClass class = growth->class, lower = lower_power(class);
  if (growth->factor == 0)
    return cost;
  if (class == GROWTH_UNCLEAR)
    return cost + growth->factor * (pow(size, growth->power) - pow(largest, growth->power));
  return cost + growth->factor * (shape(class, size) - shape(class, largest)) +
         growth->lower * (shape(lower, size) - shape(lower, largest));
}
