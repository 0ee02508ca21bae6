// One process's messages, each line after "==PID== ".
#pragma once
#include "record/valgrind/options.h"

#include <sys/types.h>

typedef struct {
  const ValgrindOptions *options;
  char *path; // Null for the descriptor in the options.
  pid_t process_id;
  int64_t start_us;
  bool is_silenced; // Even errors.
} Log;

// The text is lines, each ending in a newline. A note is left out under --quiet.
void log_note(const Log *log, const char *text);
void log_problem(const Log *log, const char *kind, const char *message);

void log_greet(const Log *log, const char *command, pid_t parent);
