// How far chance may set two sampled figures apart. A count of samples is taken to follow Poisson's
// law, so this is the noise of sampling alone, and not that of the machine from run to run.
#pragma once
#include "analysis/uncertainty.h"

// As sampling_of(), and also for formats that count samples but do not say that they are
// statistical.
Sampling noise_sampling(const Profile *profile, const int64_t *total);

// Of one side's figure, or 0 if it rests on no samples. `total` and `values` are by event, and the
// latter may be null for no cost.
double noise_variance(const Profile *profile, const int64_t *total, EventId event,
                      const int64_t *values);

// What a difference stays within 99 times in 100, given both sides' variances added up.
int64_t noise_of_variance(double variance);
