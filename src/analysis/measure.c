#include "analysis/measure.h"

#include "base/radix.h"

#include <math.h>

Measure measure_of_event(Arena *arena, const Profile *profile, EventId event) {
  const Event *described = &profile->events.items[event];
  Term *term = arena_new(arena, 1, sizeof *term);
  *term = (Term){event, 1};
  return (Measure){
      .name = profile_string(profile, described->name),
      .unit = profile_string(profile, described->unit),
      .description = profile_string(profile, described->description),
      .formula = profile_string(profile, described->formula),
      .sum = {term, 1, described->decimals},
  };
}

// Formulas are checked against the totals, which only an import's odd figures can exceed.
static int64_t sum_of(Sum sum, const int64_t *values) {
  int64_t total = 0;
  for (const Term *term = sum.terms; term < sum.terms + sum.count; term++) {
    int64_t product;
    if (__builtin_mul_overflow(values[term->event], term->factor, &product) ||
        __builtin_add_overflow(total, product, &total))
      return (values[term->event] < 0) == (term->factor < 0) ? INT64_MAX : INT64_MIN;
  }
  return total;
}

bool measure_is_defined(const Measure *measure, const int64_t *values) {
  return !measure_is_ratio(measure) || sum_of(measure->divisor, values);
}

int64_t measure_value(const Measure *measure, const int64_t *values) {
  int64_t sum = sum_of(measure->sum, values);
  if (!measure_is_ratio(measure))
    return sum;
  int64_t divisor = sum_of(measure->divisor, values);
  if (!divisor)
    return 0;
  const double largest = 0x1p62;
  int exponent = RATIO_DECIMALS + (int)measure->divisor.decimals - (int)measure->sum.decimals;
  double ratio = (double)sum / (double)divisor * pow(DECIMAL, exponent);
  return llround(fmax(-largest, fmin(largest, ratio)));
}
