#include "query/diff/noise.h"

#include <math.h>

Sampling noise_sampling(const Profile *profile, const int64_t *total) {
  Sampling sampling = sampling_of(profile, total);
  EventId samples = event_named(profile, STR(SAMPLES_EVENT));
  if (sampling.exists || samples == NO_EVENT || profile->events.count > 2 ||
      str_starts_with(profile_string(profile, profile->creator), STR("perf")))
    return sampling;
  return (Sampling){true, samples, profile->events.count == 2 ? !samples : NO_EVENT, NO_EVENT,
                    total};
}

// A figure with no samples could have had one.
double noise_variance(const Profile *profile, const int64_t *total, EventId event,
                      const int64_t *values) {
  Sampling sampling = noise_sampling(profile, total);
  if (!uncertainty_applies(&sampling, event))
    return 0;
  double count = values ? fabs((double)values[sampling.samples]) : 0;
  if (event == sampling.samples)
    return fmax(1, count);
  double weight = (double)total[sampling.weight] / fmax(1, (double)total[sampling.samples]);
  return fmax(1, count) * weight * weight;
}

int64_t noise_of_variance(double variance) {
  const double deviations = 2.576, greatest = 0x1p62;
  return llround(fmin(greatest, deviations * sqrt(variance)));
}
