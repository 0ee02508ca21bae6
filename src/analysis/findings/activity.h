// For the rules about time: which waits hold a program up, and which are a thread with nothing to
// do. Their shares are of *active time*: running, runnable for as long again at most, kept out by a
// lock, and the sleeps and I/O that hold work up. So neither a joining thread nor an idle pool
// dilutes them.
#pragma once
#include "analysis/findings/rule.h"
#include "analysis/locks.h"
#include "analysis/thread_times.h"

#define ACTIVE_TIME "active time"

// Less than this is lost in a program's start and in the scheduler's noise.
enum { LEAST_NOTICED_NS = 20000000 };

typedef struct Activity {
  ThreadTimes times;
  WaitGroups waits;
  LockRows locks;
  const bool *is_worker; // By thread: its CPU time is a fair part of the busiest one's.
  double active_ns;
} Activity;

const Activity *activity_of(Inquiry *inquiry);

// The part of a group's sleep or I/O that holds work up: all of a worker's, and as much of another
// thread's, such as a timer's, as cannot have passed while others were at work.
double activity_delay_ns(const Activity *activity, const WaitGroup *group);
