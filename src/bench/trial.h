// Measures one benchmark, and judges it against a baseline.
#pragma once
#include "bench/results.h"
#include "bench/suite.h"

typedef struct {
  const Suite *suite;
  const char *draft;   // The folder for its profiles.
  const Results *base; // Null if there is none.
  bool is_for_keeping;
  Results *results;
  void (*announce)(void *context, const char *benchmark, const char *activity);
  void *context;
} Trial;

// Runs the suite's own set-up.
bool trial_set_up(const Trial *trial, Error *error);

// Appends its result, with all but the culprits.
bool trial_run(const Trial *trial, const Benchmark *benchmark, Error *error);
