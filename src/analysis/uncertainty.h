// How far chance may have moved a figure that rests on samples. An error is the distance to the
// farther end of Wilson's 95% interval for the figure's share of all samples, which unlike the
// textbook formula holds for a few samples, and for nearly all. Measured time has no such error.
#pragma once
#include "analysis/measure.h"
#include "analysis/time_events.h"

typedef struct {
  bool exists;     // False unless the samples are statistical: ours, and perf's.
  EventId samples; // Their count.
  EventId weight;  // What they stand for, such as CPU time; or NO_EVENT.
  EventId wall;    // A stored sum of that and measured time; or NO_EVENT.
  const int64_t *total;
} Sampling;

// `total` is by event, and must outlive the result. A Graph has one.
Sampling sampling_of(const Profile *profile, const int64_t *total);

// The error of the share that `count` of `all` samples are, as a fraction of 1.
double uncertainty_of_share(int64_t count, int64_t all);

// These give the error of a figure in its own unit, or 0 if none is known, as for a ratio.
// `values` has one for each event.
int64_t uncertainty_of_event(const Sampling *sampling, EventId event, const int64_t *values);
int64_t uncertainty_of_measure(const Sampling *sampling, const Measure *measure,
                               const int64_t *values);

// Whether an event's figures have errors at all.
bool uncertainty_applies(const Sampling *sampling, EventId event);

// An error is worth showing from a tenth of its figure, unless a share of `total` would hide it.
bool uncertainty_matters(int64_t error, int64_t figure, int64_t total);
