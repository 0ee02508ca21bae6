// Profiles like those of `quern sample`, made to a script: a sample to each millisecond of CPU
// time.
//
// A stack is written outermost first, as "main:5 work:12 @usleep (sleeping)". A name with a line is
// the user's, in app.c; one after @ is libc's; and the rest, from a bracket on, is a state.
#pragma once
#include "formats/stack_rows.h"

enum { SCENE_THREADS = 16, MS = 1000000 };

typedef struct {
  Profile *profile;
  StackRows *rows;
  int64_t start_ms[SCENE_THREADS]; // May be set. Threads are numbered from 0.
  int64_t lived_ms[SCENE_THREADS];
} Scene;

Scene scene_new(uint32_t processor_count);

// Adds to a thread's life. It is off the CPU if the stack ends in a cause of waiting.
void scene_spend(Scene *scene, ThreadId thread, const char *stack, int64_t ms);

// Adds to a further event.
void scene_count(Scene *scene, const char *stack, const char *event, int64_t count);

LockId scene_lock(Scene *scene, const char *name, LockKind kind);

// Spends the time too, below a frame that says so.
void scene_wait(Scene *scene, LockId lock, ThreadId thread, const char *stack, int64_t ms);

// Says what the holder did while others waited for so long, and spends nothing.
void scene_hold(Scene *scene, LockId lock, ThreadId thread, const char *stack, int64_t ms);

// The caller frees the profile.
Profile *scene_finish(Scene *scene);
