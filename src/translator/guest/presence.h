// Which threads may be using translated code, and how to get them all out of it.
// A thread is inside from when it looks up a block until its state is whole again,
// as it is at a system call. The recorder does the same from outside for
// `quern control`. None of this may be called with the lock.
#pragma once
#include "translator/guest/thread.h"

// Waits while the cache is closed.
void presence_enter(Thread *thread);
void presence_leave(Thread *thread);

bool presence_is_wanted_outside(const Thread *thread);

// Returns false if another thread, or the recorder, has closed it.
bool presence_close_cache(void);
void presence_open_cache(void);

// Nudges the threads that are inside, and waits a moment. Returns false if one
// stays, which takes a thread that blocks both nudges and makes no system call.
bool presence_empty_cache(void);

// Leaves, closes the cache once it is free, and empties it as far as that can be done.
void presence_stop_all(Thread *thread);

// Says whether a signal is such a nudge, and no business of the program's.
bool presence_is_nudge(const Thread *thread, const siginfo_t *info);

// Makes the calling thread stop at its next instruction, as if nudged.
void presence_nudge_self(Thread *thread);
