// Runs a program under the translator, and turns its counters into a profile.
#pragma once
#include "base/error.h"
#include "model/profile.h"
#include "record/count/watches.h"
#include "translator/protocol.h"

typedef struct {
  const char *path; // Of the program, which may be a script.
  char *const *arguments;
  Settings settings;
  WatchPatterns patterns;
  bool wants_callgrind;                 // It must be set where there is no translator.
  void (*program_ended)(void *context); // Symbols, which can take a while, come after.
  void *context;
} CountOptions;

typedef struct {
  int wait_status;
  int failure_status; // 0; or 125, 126 or 127 with an error, and a profile if anything ran.
} CountOutcome;

// Returns when the first process ends. Signals that would end us stay blocked, so
// that the caller can save the profile.
Profile *count_run(const CountOptions *options, CountOutcome *outcome, Error *error);
