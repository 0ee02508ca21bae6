// What the holder of a mutex was doing while another thread waited for it. In both functions
// `holder` is the task of `waiter->holder`, and may be null.
#pragma once
#include "record/sample/build/task.h"

// For the time from the waiter's `holder_start_ns`, which then moves on to `until_ns`. Each
// nanosecond counts `stretch` times, for the like waits that were not seen.
void holders_credit(Task *waiter, const Task *holder, int64_t until_ns, double stretch);

// For a wait of which only one instant is known.
void holders_credit_instant(const Task *waiter, const Task *holder, int64_t weight_ns);
