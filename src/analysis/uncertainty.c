#include "analysis/uncertainty.h"

#include <math.h>

static const double Z = 1.96; // Standard deviations that hold 95%.
static const double LEAST_OF_FIGURE = 0.1, LEAST_OF_TOTAL = 0.001;
static const double GREATEST_ERROR = 0x1p62;

// perf adds up the samples of all its events, so they tell of an event only if it is alone.
static EventId find_only_other(const Profile *profile, EventId samples) {
  EventId found = NO_EVENT;
  for (EventId id = 0; id < profile->events.count; id++) {
    if (id == samples || profile->events.items[id].formula)
      continue;
    if (found != NO_EVENT)
      return NO_EVENT;
    found = id;
  }
  return found;
}

// Where a sample stands for one occurrence, as of a tracepoint, nothing was left to chance.
static bool has_every_occurrence(const Profile *profile, EventId samples, const int64_t *total) {
  int64_t left = total[samples];
  for (EventId id = 0; id < profile->events.count && left >= 0; id++)
    if (id != samples && !profile->events.items[id].formula && total[id] > 0)
      left -= total[id];
  return !left;
}

Sampling sampling_of(const Profile *profile, const int64_t *total) {
  EventId samples = event_named(profile, STR(SAMPLES_EVENT));
  if (samples == NO_EVENT)
    return (Sampling){0};
  TimeEvents times = time_events_find(profile);
  if (times.exist)
    return (Sampling){true, samples, times.cpu, event_named(profile, STR(WALL_EVENT)), total};
  if (!str_starts_with(profile_string(profile, profile->creator), STR("perf")) ||
      has_every_occurrence(profile, samples, total))
    return (Sampling){0};
  return (Sampling){true, samples, find_only_other(profile, samples), NO_EVENT, total};
}

double uncertainty_of_share(int64_t count, int64_t all) {
  if (count < 0 || all <= 0 || count > all)
    return 0;
  double n = (double)all, share = (double)count / n, stretch = 1 + Z * Z / n;
  double centre = (share + Z * Z / (2 * n)) / stretch;
  double reach = Z * sqrt(share * (1 - share) / n + Z * Z / (4 * n * n)) / stretch;
  return fabs(centre - share) + reach;
}

bool uncertainty_applies(const Sampling *sampling, EventId event) {
  return sampling->exists &&
         (event == sampling->samples || event == sampling->weight || event == sampling->wall);
}

static double error_of(const Sampling *sampling, EventId event, const int64_t *values) {
  if (!uncertainty_applies(sampling, event) || values[sampling->samples] <= 0)
    return 0;
  int64_t count = values[sampling->samples], all = sampling->total[sampling->samples];
  double error = uncertainty_of_share(count, all) * (double)all;
  if (event == sampling->samples || !error)
    return error;
  // CPU time that a clock measured has no samples, and makes either mean too great.
  return error * fmax(0, fmin((double)values[sampling->weight] / (double)count,
                              (double)sampling->total[sampling->weight] / (double)all));
}

int64_t uncertainty_of_event(const Sampling *sampling, EventId event, const int64_t *values) {
  return llround(fmin(GREATEST_ERROR, error_of(sampling, event, values)));
}

int64_t uncertainty_of_measure(const Sampling *sampling, const Measure *measure,
                               const int64_t *values) {
  double error = 0;
  for (size_t i = 0; i < measure->sum.count && !measure_is_ratio(measure); i++) {
    Term term = measure->sum.terms[i];
    error += (double)term.factor * error_of(sampling, term.event, values);
  }
  return llround(fmin(GREATEST_ERROR, fabs(error)));
}

bool uncertainty_matters(int64_t error, int64_t figure, int64_t total) {
  return error > 0 && (double)error >= LEAST_OF_FIGURE * (double)figure &&
         (double)error >= LEAST_OF_TOTAL * (double)total;
}
