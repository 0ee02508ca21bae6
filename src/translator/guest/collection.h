// When a thread collects. One that does not runs the same code on an area that nobody reads.
//
// Under `quern count` it collects while its own switch is on and, if functions were chosen, one
// of them is on its stack. Setting the process's switch sets every thread's.
//
// A stand-in has Callgrind's rules: the process's switch must be on, and the thread's is turned
// over by each chosen function on its stack. Changing the process's switch puts every thread's
// back as it was at the start, and forgets the open functions.
//
// Simulation is left out of translations until something is collected, and again after each of
// the first few times that the process is switched off.
#pragma once
#include "translator/guest/thread.h"

// What a thread, a child or a new program starts with.
typedef struct {
  bool is_process_on, is_on, is_inside;
  uint32_t process_settings_seen;
} Legacy;

// Takes the result of collection_for_exec(), or 0 in the first program.
Legacy collection_init(uint32_t passed_on);
uint32_t collection_for_exec(const Thread *thread);

Legacy collection_legacy(const Thread *parent, bool is_for_thread);
void collection_begin_process(Legacy *legacy);

// Once the thread has the frames that it is born with.
void collection_begin_child(Thread *child, Legacy legacy);

// For the shadow stack. `depth` counts the function's frames, with this one but for a return.
void collection_note_frame(Thread *thread, FunctionId function, uint64_t depth, int change);
void collection_note_call(Thread *thread, FunctionId function, uint64_t depth);
void collection_note_return(Thread *thread, FunctionId function, uint64_t depth);

// Says whether something happened while the thread was outside that it must settle.
static inline bool collection_is_stale(const Thread *thread) {
  return thread->home->is_taken || thread->collection.is_new ||
         thread->collection.process_settings_seen != journal->collection.settings;
}

// These two need the thread inside, at its `pc`, and without the lock. The first does what
// requests, calls and returns have made due, and moves the thread to the right area.
void collection_settle(Thread *thread);
void collection_switch_process(Thread *thread, bool is_on);

// For a flush, which is when simulation comes and goes. They need the lock.
bool collection_needs_flush(void);
void collection_restart(void);
