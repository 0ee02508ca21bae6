// Runs a program with the heap agent, and makes a profile of its allocations.
#pragma once
#include "base/error.h"
#include "model/profile.h"

typedef struct {
  const char *path;
  char **arguments;
  const Str *suppressions; // Besides the usual ones.
  size_t suppression_count;
  void (*ended)(void *context);
  void *context;
} HeapOptions;

typedef struct {
  int wait_status;
  int start_failure; // The error number, if the program could not be executed.
} HeapOutcome;

Profile *heap_run(const HeapOptions *options, HeapOutcome *outcome, Error *error);
