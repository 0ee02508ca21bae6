// Samples a program, a running process or the whole system, and makes a profile of it.
#pragma once
#include "base/error.h"
#include "model/profile.h"
#include "record/sample/settings.h"
#include "record/sensors/watch.h"

typedef struct {
  SampleSettings settings;
  const char *path; // Of the program to start.
  char **arguments;
  int64_t duration_ns;  // For the other targets; 0 to go on until a signal.
  SensorWatch *sensors; // May be null. It is started and stopped, and left to the caller to finish.
  void (*began)(void *context), (*ended)(void *context);
  void *context;
} SampleOptions;

typedef struct {
  int wait_status;
  int start_failure; // The error number, if the program could not be executed.
} SampleOutcome;

Profile *sample_run(SampleOptions *options, SampleOutcome *outcome, Error *error);
