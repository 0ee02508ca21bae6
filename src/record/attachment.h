// A recording of a process that we did not start, which goes on until the user ends it.
#pragma once
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

// Call before starting any thread, so that only attachment_await_end receives Ctrl-C.
void attachment_prepare(void);

// A descriptor from which the signals that end a recording can be read instead.
int attachment_open_signals(void);

// `*process` may be any of its threads at first. `*thread` is one that lives.
bool attachment_find(pid_t *process, pid_t *thread, Error *error);

// Returns at a signal, after the duration, or when the process has ended. Either may be 0.
void attachment_await_end(pid_t process, int64_t duration_ns);
