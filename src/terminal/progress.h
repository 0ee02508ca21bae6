// A line on standard error that says what is taking so long. It appears only on a terminal,
// and only after a moment, and it leaves no trace. Print nothing else until it is stopped.
#pragma once
#include <stdint.h>

// Null where there is no terminal; every function here accepts that.
typedef struct Progress Progress;

#define AUTO_PROGRESS __attribute__((cleanup(progress_stop)))

// Starts a thread that draws, so the work itself need not report. The activity is copied.
Progress *progress_start(const char *activity);

// These two may be called from any thread. A new activity has no percentage until it advances.
void progress_change(Progress *progress, const char *activity);
void progress_advance(Progress *progress, uint64_t done, uint64_t total);

// Erases the line, frees the progress and sets the pointer to null.
void progress_stop(Progress **pointer);
