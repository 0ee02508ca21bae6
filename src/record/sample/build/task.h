// A living thread as the builder knows it, in one program. Its notes come in the order of time.
#pragma once
#include "record/sample/build/ledger.h"
#include "record/sample/build/stacks.h"

enum { PAUSES_KEPT = 32, HELD_SAMPLES_KEPT = 4 };

// A recent time off the processor, in case the thread proves to have held a mutex meanwhile.
typedef struct {
  int64_t start_ns, end_ns;
  SpanKind state;
  PathId path;
  LockId lock;
} Pause;

// Where the agent last found the thread running with a mutex.
typedef struct {
  uint64_t address;
  int64_t time_ns;
  PathId place;
} HeldSample;

typedef struct {
  PartId part;
  uint32_t thread_count, numbered_threads;
  MappingSearch search;
} Process;

typedef struct {
  uint32_t id;
  Process *process;
  Ledger ledger;
  StackOwner stack;
  StackBounds bounds; // From the agent.

  SpanKind state;
  int64_t state_start_ns;
  PathId state_path;
  int64_t now_ns;       // That of its latest note.
  int64_t accounted_ns; // How much of its life the ledger has been told of.
  ThreadClocks clocks;  // When polled: what of the scheduler's account that holds.
  int64_t poll_ns;
  WaitPlace brief_wait; // The latest that only one poll saw.

  WaitPlace wait; // The present one, or the one that it has just been woken from.
  int64_t look_ns;
  uint32_t holder; // Of the mutex that it waits for, as read at `holder_seen_ns`.
  int64_t holder_seen_ns;
  int64_t holder_start_ns; // Until then, the wait has been put down to its holders.

  int64_t sample_ns; // The time of its latest.
  Pause pauses[PAUSES_KEPT];
  size_t pause_count;
  HeldSample held_samples[HELD_SAMPLES_KEPT];
} Task;

// Ends the span of the present state, unless the new one is the same.
void task_enter(Task *task, int64_t time_ns, SpanKind state, PathId path);

// Returns as much of `wanted_ns` as is not yet accounted for by then, and counts it as accounted.
int64_t task_take(Task *task, int64_t time_ns, int64_t wanted_ns);
