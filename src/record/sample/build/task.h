// A living thread as the builder knows it, in one program. Its notes come in the order of time.
#pragma once
#include "record/sample/build/ledger.h"
#include "record/sample/build/stacks.h"

enum { DEEDS_KEPT = 32 };

// Something that a thread did lately, in case it proves to have held a mutex meanwhile.
typedef struct {
  int64_t start_ns, end_ns; // The same for a sample.
  int64_t weight_ns;        // Of a sample.
  uint64_t held_lock;
  PathId path;
} Deed;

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

  WaitPlace wait; // The present one, or the one that it has just been woken from.
  int64_t look_ns;
  LockId last_lock; // That it was seen to wait for, until `last_lock_ns`.
  int64_t last_lock_ns;
  uint32_t holder; // Of the mutex that it waits for, since `holder_start_ns`.
  int64_t holder_start_ns;

  Deed deeds[DEEDS_KEPT];
  size_t deed_count;
} Task;

// Ends the span of the present state, unless the new one is the same.
void task_enter(Task *task, int64_t time_ns, SpanKind state, PathId path);

void task_add_deed(Task *task, Deed deed);

// Returns as much of `wanted_ns` as is not yet accounted for by then, and counts it as accounted.
int64_t task_take(Task *task, int64_t time_ns, int64_t wanted_ns);
