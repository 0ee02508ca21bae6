// Counts reads and writes and their bytes, by the innermost calls on the shadow stack. The table
// is the thread's own, so only a new row takes the lock.
#pragma once
#include "translator/guest/thread.h"

// After any system call, with the thread inside and its `pc` after the instruction.
void transfers_note(Thread *thread, const SystemCall *call, int64_t result);
