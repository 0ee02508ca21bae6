// Loads the heap agent into a running process, and has it join the recording.
#pragma once
#include "base/error.h"
#include "preload/common/preloading.h"

#include <sys/types.h>

// `living_thread` is any of the process's. One thread is held for a few milliseconds.
#ifdef __x86_64__
bool injection_run(pid_t process, pid_t living_thread, const Preloading *preloading, Error *error);
#else
#define injection_run(process, living_thread, preloading, error)                                   \
  error_set(error, "the heap of a running process can be recorded only on x86-64")
#endif
