// Runs a program with the heap agent or the translator, or attaches to one, and makes a profile of
// its allocations.
#pragma once
#include "base/error.h"
#include "preload/heap/routing.h"
#include "record/heap/books.h"

#include <sys/types.h>

typedef struct {
  const char *path;
  char **arguments;
  HeapRoute route;
  pid_t process;           // To attach to, in place of those three.
  int64_t duration_ns;     // For that; 0 to go on until a signal.
  const Str *suppressions; // Besides the usual ones.
  size_t suppression_count;
  const HeapObserver *observer; // May be null.
  void (*began)(void *context), (*ended)(void *context);
  void *context;
} HeapOptions;

typedef struct {
  pid_t process;
  bool was_translated;
  int wait_status;
  int start_failure; // The error number, if the program could not be executed.
} HeapOutcome;

Profile *heap_run(const HeapOptions *options, HeapOutcome *outcome, Error *error);
