// The steps that the commands that record share, in their order.
#pragma once
#include "cli/profile_output.h"

#include <sys/types.h>

// Start from a zeroed one.
typedef struct {
  // From the command line. The arguments are empty for a target that runs already.
  char **arguments;
  char *output_path, *duration;
  char *attached; // The value of -p or --attach.
  gboolean is_quiet;
  gboolean is_internal; // `quern bench` or `quern scale` reads the file, under this very name.

  int64_t duration_ns; // Set by recorder_check_target(), or else 0.
  char *program;       // Its path, or null. Set by recorder_prepare().
  Output *output;
  Progress *progress;
} Recorder;

#define AUTO_RECORDER __attribute__((cleanup(recorder_free)))

// clang-format off
#define RECORDER_OPTIONS(recorder)                                    \
  {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(recorder)->output_path, \
   "Where to save the profile (default: a new file here). {rank}, "   \
   "{host}, {pid} and {job} are filled in", "FILE"},                  \
  {"internal", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE,            \
   &(recorder)->is_internal, NULL, NULL},                             \
  {"quiet", 'q', 0, G_OPTION_ARG_NONE, &(recorder)->is_quiet, "Print no summary", NULL}
// clang-format on

// A command's targets other than a program.
typedef struct {
  int given_count;
  const char *options;          // "-p and -a"
  const char *if_none, *if_two; // Errors.
} OtherTargets;

// There must be one target. Also checks -o, and reads --duration.
bool recorder_check_target(Recorder *recorder, OtherTargets others, Error *error);

// Reads -p, without which the result is 0.
bool recorder_read_process(const Recorder *recorder, pid_t *process, Error *error);

// Finds the program and opens the output, which without a program is named after `target`. On
// failure it prints the error and returns the status; otherwise 0.
int recorder_prepare(Recorder *recorder, const char *target);

// Says that something that runs already is being recorded: `activity` and `target` are joined.
void recorder_announce(const Recorder *recorder, const char *activity, const char *target);

// A callback for the end of the run. The context is the Recorder.
void recorder_show_progress(void *context);

// Gives the profile its rank and writes it, or with none abandons the output.
bool recorder_save(Recorder *recorder, Profile *profile, Error *error);

void recorder_summarize(const Recorder *recorder, Profile *profile);

// Prints the error, and returns the status. `start_failure` is as in a Launch.
int recorder_fail(int start_failure, const Error *error);

void recorder_free(Recorder *recorder);
