// Does the heap agent's work for a program that cannot have the agent. Stacks come from the shadow
// stack. Nothing here does anything unless the run is one of `quern heap`.
#pragma once
#include "translator/guest/thread.h"
#include "translator/host/system.h"

// Announces the program. `entry` is its own, and not its loader's.
void telling_start(Thread *first, uint64_t entry, uint64_t loader_base);

// These five need the lock. The first two are for the thread's `allocation`, whose result is
// `block`.
void telling_begin_call(Thread *thread);
void telling_end_call(Thread *thread, uint64_t block);
void telling_note_image(void);
void telling_note_fork(void);
void telling_note_thread(Thread *thread);

// Around a system call, without the lock.
void telling_before_system_call(Thread *thread, const SystemCall *call);
void telling_after_system_call(Thread *thread, const SystemCall *call, int64_t result);
