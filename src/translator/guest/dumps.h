// Dumps and zeroes that a thread of the program sets off. The other threads stop, and the recorder
// takes what every one has counted; collection_settle() then clears the counters.
//
// The thread must be at its `pc`, and not hold the lock. It comes back inside.
#pragma once
#include "translator/guest/thread.h"

void dumps_take(Thread *thread, DumpCause cause, const char *name);
void dumps_take_at(Thread *thread, DumpCause cause, FunctionId function);
void dumps_zero(Thread *thread);
