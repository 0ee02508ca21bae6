// One thread's account of time. How long it ran and waited is measured; where it did so is sampled.
// The ledger spreads the one over the other, so that all that it is told of is charged exactly
// once.
//
// Samples gather in a pool, each with the weight that its sampler gives it. From time to time the
// measured time is shared among them by weight. What is far more than they can stand for is charged
// to a mark instead.
#pragma once
#include "record/sample/build/books.h"

// Where a thread waits.
typedef struct {
  PathId place; // Its own frames.
  PathId path;  // Those, and the cause. PATH_EMPTY if the wait was not seen.
  LockId lock;
} WaitPlace;

typedef struct Share Share;

typedef struct {
  VEC(Share) shares;
  int64_t weight_ns, heaviest_ns, owed_ns;
  int64_t owed_wakeups, latest_ns; // Of brief waits.
} Pool;

// A look is likelier to miss a shorter wait, by more than its length says. Where lengths are known,
// waits stand only for others within a factor of two.
enum { BRIEF_CLASSES = 8 };

// Set the first three and zero the rest.
typedef struct {
  Books *books;
  ThreadId thread;
  int64_t start_ns;
  bool has_agent;
  PathId entry;      // The stack of the thread's function, if the agent told it.
  PathId last_place; // Of the latest sample or wait.
  PathId glimpse;    // Where the agent found it, for the case that perf events never do.
  int64_t all_running_ns;
  Pool running, brief[BRIEF_CLASSES];
  WaitPlace last_brief[BRIEF_CLASSES];
  int64_t runnable_ns, runnable_start_ns;
} Ledger;

// `place` is the part of `path` that is the program's own.
void ledger_add_sample(Ledger *ledger, int64_t time_ns, PathId place, PathId path,
                       int64_t weight_ns, int64_t count);
void ledger_add_running(Ledger *ledger, int64_t end_ns, int64_t duration_ns);

// Without a place, it goes to where the thread is next found running.
void ledger_add_runnable(Ledger *ledger, int64_t end_ns, int64_t duration_ns, PathId place);

// For a wait that was measured and is long enough to be seen for sure.
void ledger_add_wait(Ledger *ledger, int64_t end_ns, int64_t duration_ns, WaitPlace where);

// Shorter ones are seen by chance, and those stand for the others. `length_ns` is that of one wait,
// or 0 if it is unknown; `weight_ns` counts only for one that was seen.
typedef struct {
  int64_t time_ns, total_ns, length_ns, weight_ns;
  WaitPlace where;
  int64_t wakeups; // That are to be shared out likewise.
} BriefWaits;

void ledger_add_brief(Ledger *ledger, BriefWaits waits);

void ledger_add_wakeups(Ledger *ledger, int64_t time_ns, int64_t count, WaitPlace where);

// For when the thread changes samplers: the time so far is not left to later samples.
void ledger_settle_running(Ledger *ledger, int64_t time_ns);

// For when the agent takes its leave: see brief_lives.h.
void ledger_settle_brief_life(Ledger *ledger, int64_t time_ns);

// Charges all that is left, and frees the ledger's memory.
void ledger_close(Ledger *ledger, int64_t end_ns);
