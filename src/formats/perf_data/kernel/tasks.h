// The processes and threads of a recording as it goes on, and their rows and spans in a profile.
// Each program that a process runs is a part. Only a thread that did something gets rows.
#pragma once
#include "base/map.h"
#include "formats/perf_data/kernel/record.h"
#include "formats/timeline.h"

typedef struct ProgramRun ProgramRun;
typedef struct Task Task;

// Set `timeline` and zero the rest. Times are below 2^63, and 0 where unknown.
typedef struct {
  Timeline *timeline;
  VEC(ProgramRun) runs;
  VEC(Task) all;
  Map run_by_process, by_thread;
  int64_t first_ns, last_ns; // Of the recording.
} Tasks;

void tasks_fork(Tasks *tasks, const TaskRecord *fork, int64_t time_ns);
void tasks_exec(Tasks *tasks, const NameRecord *exec, int64_t time_ns);
void tasks_rename(Tasks *tasks, const NameRecord *name);
void tasks_exit(Tasks *tasks, const TaskRecord *exit, int64_t time_ns);

// `state` is the one that the thread goes into.
void tasks_switch(Tasks *tasks, const Origin *origin, SpanKind state, int64_t time_ns);

// Returns the row of a thread that was sampled.
ThreadId tasks_thread(Tasks *tasks, const Origin *origin, int64_t time_ns);

// Says where the thread stands when it next leaves its processor.
void tasks_expect_switch(Tasks *tasks, const Origin *origin, StackId stack);

// Ends the spans that are open.
void tasks_finish(Tasks *tasks);
void tasks_free(Tasks *tasks);
