// A thread's time by the scheduler's clocks. They say how long it ran and how long it was runnable;
// the rest it waited. That rest is exact only when the thread is found waiting.
#pragma once
#include "record/sample/build/task.h"

// `seen` is where the thread waits now, if it does.
void polls_apply(Task *task, const Note *note, WaitPlace seen);

void polls_end(Task *task, int64_t end_ns);
