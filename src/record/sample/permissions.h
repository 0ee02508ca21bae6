// What this machine lets a sampler do, and what would let it do more.
#pragma once
#include "base/str.h"

#include <sys/types.h>

typedef enum {
  RIGHT_OWN_PROGRAMS, // Perf events for one's own processes.
  RIGHT_KERNEL,
  RIGHT_WHOLE_SYSTEM,
} PerfRight;

typedef struct {
  Str cause;   // A clause: "kernel.perf_event_paranoid is 3".
  Str command; // That removes it; empty if none does.
} Obstacle;

// Returns 0 if the right is ours, and otherwise the error number.
int permissions_try_perf(PerfRight right);
Obstacle permissions_explain_perf(Arena *arena, PerfRight right, int error_number);

bool permissions_have_counters(void);

// Whether we may read the process's registers and memory.
bool permissions_may_inspect(pid_t process);

// `recorder` is the command to advise. With 0, for any process of this user's that is not our
// descendant.
Obstacle permissions_explain_inspecting(Arena *arena, const char *recorder, pid_t process);
Obstacle permissions_explain_stopping(Arena *arena, const char *recorder, pid_t process);

// "CAUSE; to allow it: COMMAND"
const char *obstacle_text(Arena *arena, Obstacle obstacle);
