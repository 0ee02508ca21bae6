// Gives each block of the heap to the call that asked for it, as the owner of its misses.
#pragma once
#include "translator/guest/thread.h"

// For the thread's `allocation`. `block` is its result, or 0. Both need the lock.
void blocks_begin_call(Thread *thread);
void blocks_end_call(Thread *thread, uint64_t block);
