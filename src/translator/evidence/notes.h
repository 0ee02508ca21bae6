// Notes how far a loop's function, and the calls that led to it, have come. The recorder takes the
// differences: what a call cost, and how long the loop ran, early and late. Needs the lock.
//
// Room and work are rationed by the thread's instructions, so that neither runs out early in a
// long run, nor slows a large program.
#pragma once
#include "translator/guest/thread.h"
#include "translator/protocol/evidence.h"

void notes_clear(void);

static inline bool is_major_loop(const Thread *thread, uint64_t cost) {
  enum { LEAST_PART = 48 };
  return cost >= thread->area->total / LEAST_PART;
}

// Half of each ration is kept for major loops.
bool notes_have_room(const Thread *thread, uint64_t loop_cost);

// Work is measured in exits looked at.
void notes_spend(const Thread *thread, uint32_t amount);

// The thread has counted the note's edge, and is about to enter its block.
void notes_take(Thread *thread, Note note);
