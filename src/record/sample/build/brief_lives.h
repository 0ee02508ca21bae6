// Threads that end within one of the kernel's ticks. A tick finds each with a chance in proportion
// to its CPU time, so what a tick is worth beyond the thread that it found stands for the like
// threads that none did. Threads are alike if they have one entry and one name.
#pragma once
#include "record/sample/build/paths.h"

typedef struct {
  ThreadId thread;
  PathId entry;
  StringId name;
  PathId path; // PATH_EMPTY for a thread that was missed.
  int64_t end_ns;
  int64_t value_ns; // The CPU time of a thread that was missed; else what its sample has to spare.
} BriefLife;

typedef VEC(BriefLife) BriefLives;

struct Books;

// Charges the time of the threads that were missed, and frees `lives`. Returns how much of that
// time got stacks.
int64_t brief_lives_settle(BriefLives *lives, struct Books *books);
