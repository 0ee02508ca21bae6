// A repeatable run: the program gets the same addresses, times, random numbers and processor every
// time. docs/repeatable.md says what it sees. Nothing in this folder runs in any other.
#pragma once
#include "translator/guest/thread.h"

extern bool is_repeatable;

// What goes on through an exec. All zeroes for the first program.
typedef struct {
  uint64_t now_ns, idle_ns, random_state;
} Continuation;

// Call once the journal is open, and before the program is loaded.
void repeatable_init(Continuation continuation);

Continuation repeatable_for_exec(const Thread *thread);

void repeatable_begin_first(Thread *thread);

// Before a clone: returns the child's seed. Without the lock.
uint64_t repeatable_plan_child(Thread *parent, uint64_t clone_flags);
void repeatable_begin_child(Thread *child, uint64_t clone_flags, uint64_t seed);

// Before a signal's handler is entered. Without the lock.
void repeatable_note_signal(Thread *thread);

// Makes a system call as any run would.
typedef int64_t CallRunner(Thread *thread, const SystemCall *call);

int64_t repeatable_run_call(Thread *thread, const SystemCall *call, CallRunner *run);
