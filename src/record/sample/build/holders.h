// What the holder of a mutex was doing while another thread waited for it. The holder is read at
// instants, and what it did at each stands for the wait until the next. `holder` is the task of
// `waiter->holder`, and may be null.
#pragma once
#include "record/sample/build/task.h"

// The agent has found the thread running at `place` with the mutex at `address`.
void holders_note(Task *task, uint64_t address, int64_t time_ns, PathId place);

// A later reading, which has found the mutex with the thread `next_holder`, or free if that is 0.
void holders_follow(Task *waiter, const Task *holder, uint32_t next_holder, int64_t time_ns);

// For the end of a wait. Each nanosecond counts `stretch` times, for the like waits that were not
// seen.
void holders_end(Task *waiter, const Task *holder, int64_t end_ns, double stretch);

// For a wait of which only one instant is known.
void holders_credit_instant(const Task *waiter, const Task *holder, int64_t weight_ns);
