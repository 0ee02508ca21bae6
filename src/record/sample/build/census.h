// The living threads and their processes, and their rows in the profile. Each program that a
// process runs is a part.
#pragma once
#include "record/sample/build/task.h"

// Set `books` and zero the rest, then call census_start.
typedef struct {
  Books *books;
  GHashTable *tasks, *processes;
} Census;

void census_start(Census *census);

// Null for a thread that is unknown or has ended.
Task *census_task(const Census *census, uint32_t thread_id);

// Each takes its kind of note.
void census_begin_thread(Census *census, const Note *note);
void census_exec(Census *census, const Note *note);
void census_set_command(Census *census, const Note *note);

void census_end_thread(Census *census, Task *task, int64_t time_ns);

void census_withdraw_agent(Census *census, const Process *process);

// Ends the threads that are left, and frees all.
void census_finish(Census *census, int64_t end_ns);
