// A thread's time by the kernel's records of its switches, which give each stretch exactly.
// `holder` is as in holders.h.
#pragma once
#include "record/sample/build/task.h"

void switches_enter(Task *task, const Task *holder, int64_t time_ns, SpanKind state);

// Brings the ledger up to a moment at which the thread was running.
void switches_find_running(Task *task, const Task *holder, int64_t time_ns);

// Returns false unless the thread is in a wait that has yet to get a place.
bool switches_admit_look(Task *task, int64_t time_ns);

void switches_wake(Task *task, const Task *holder, int64_t time_ns);
void switches_end(Task *task, const Task *holder, int64_t time_ns);
