// Runs a user's command out of sight, and fails unless it succeeds in time.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "record/sensors/energy.h"

#include <stdint.h>

typedef struct {
  char *const *words; // They end with a null.
  const char *folder; // To run it in, or null.
  const char *input;  // A file for its standard input, or null for none.
  int64_t timeout_ns; // 0 for none.
  EnergyMeter *meter; // May be null. It is read before, during and after.
} CommandLine;

typedef struct {
  int64_t wall_ns; // For a lone thread, less the time that it queued for a processor.
  int64_t cpu_ns, peak_resident_bytes;
  double joules; // NAN if it is unknown.
  int processor; // That its first thread ran on last.
} Effort;

// Splits text as a shell does. Only if it needs more of a shell than that, one is to run it.
char **command_words(Arena *arena, const char *text);

// The same command under one of our recorders, which is named with its options.
char **command_recorded(Arena *arena, const char *const *recorder, const char *profile_path,
                        char *const *words);

// Before any thread starts. From then on, Ctrl-C and its like make a run fail, so that the caller
// can tidy up and then call the second function, which ends this process if one came.
void command_hold_signals(void);
void command_release_signals(void);
bool command_was_interrupted(void);

// The error holds the end of what the command wrote to standard error. `effort` may be null.
bool command_run(const CommandLine *command, Effort *effort, Error *error);
