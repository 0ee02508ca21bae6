// The program's timers in a repeatable run. They run in real time, and when one has expired the
// program's clock moves on to the moment for which it was set.
#pragma once
#include "translator/repeatable/repeatable.h"

// Runs a call that makes, sets, reads or deletes one.
int64_t timers_run(Thread *thread, const SystemCall *call, CallRunner *run);

// Call where the program could learn of an expiry. Returns true if there has been one since the
// last time. These two must not have the lock.
bool timers_settle(Thread *thread);
void timers_forget_descriptors(uint32_t first, uint32_t last);

void timers_begin_process(void);
