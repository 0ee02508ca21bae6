// Dumps and zeroes, for a process whose threads have been stopped. Each takes what the threads
// have counted, open calls up to now included, and ends the process's stretch: a dump's becomes a
// part of the profile, and a zero's is forgotten.
//
// A thread that could not be stopped keeps its counts for a later part, with a warning.
#pragma once
#include "record/count/process.h"

typedef struct {
  DumpCause cause;
  const char *name;       // Of the dump, or of the function. It may be empty.
  uint32_t thread_number; // Of the one that set it off, or 0.
} Dump;

void dumps_take(Process *process, const Dump *dump);
void dumps_answer(Process *process, const Request *request);
void dumps_zero(Process *process);

// Numbers the part that ends with the process, if dumps came before it.
void dumps_name_last(Process *process);
