// Turns sample records into costs: one of `samples`, and the period, for each event that a record
// tells of. A group that is read with its leader's samples gives what each member gained.
#pragma once
#include "formats/perf_data/kernel/chain.h"
#include "formats/perf_data/kernel/counters.h"
#include "formats/perf_data/kernel/tasks.h"

typedef struct {
  EventId event;
  int64_t period;
} Gain;

// A sample, but for its stack.
typedef struct {
  Origin origin;
  ThreadId thread;
  int64_t duration_ns;
  bool precedes_switch;
  VEC(Gain) gains;
} Charge;

// A thread's samples whose user frames are still to come. They share one cookie.
typedef struct Deferral Deferral;

// Set the first group of fields and zero the rest.
typedef struct {
  Counters *counters;
  Tasks *tasks;
  Chain chain;

  Charge charge;
  Values values; // Of one timed sample.
  Map reading_by_instance;
  VEC(uint64_t) last_readings;
  Map deferral_by_thread;
  VEC(Deferral) deferrals;
  size_t deferred_frame_count;
  uint64_t stray_count; // Samples of events that were never announced.
} Costs;

// Adds the profile's first event.
void costs_start(Costs *costs);

// Errors hold only the cause.
bool costs_add_sample(Costs *costs, const Record *record, Error *error);
bool costs_add_deferred_chain(Costs *costs, const Origin *origin,
                              const DeferredChainRecord *deferred, Error *error);

// Adds the samples whose user frames never came.
bool costs_finish(Costs *costs, Error *error);
void costs_free(Costs *costs);

// perf gives the samples that it makes up, as for --off-cpu, times from 2^63 on.
static inline int64_t costs_known_time(uint64_t time_ns) {
  return time_ns <= INT64_MAX ? (int64_t)time_ns : 0;
}
