// The perf maps and jitdumps that may name a process's generated code: its own, and
// those of the processes from which it was forked.
#pragma once
#include "model/profile.h"
#include "symbols/jitdump.h"

#include <stdio.h>
#include <time.h>

typedef struct {
  Jitdump dump; // Without a descriptor, this is the perf map of `dump.process_id`.
  struct timespec started;
  FILE *map; // Open from jit_logs_find on.
} JitLog;

typedef struct {
  VEC(JitLog) logs; // The most trusted first.
  uint32_t process_id;
  bool has_times;
} JitLogs;

// For a process that begins now. `parent` is null unless it was forked.
JitLogs jit_logs_new(uint32_t process_id, const JitLogs *parent);
void jit_logs_free(JitLogs *logs);

// Takes over `fd`.
void jit_logs_add_dump(JitLogs *logs, int fd);

// Runtimes write late, so this is for when the process has ended. Warns in `profile` of damage.
void jit_logs_find(JitLogs *logs, JitQuery *queries, size_t count, Profile *profile);

JitCode jit_logs_code(const JitLogs *logs, const JitRange *range, Arena *arena);
JitLines jit_logs_lines(const JitLogs *logs, const JitRange *range, Arena *arena);
