// Finds which piece of generated code lay at an address at a given time, in one pass
// over a runtime's log. Memory grows with the questions, not with the log.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t start, size;   // No size means no answer yet.
  uint64_t record, lines; // Where the log describes it; `lines` is 0 if it has none.
  uint32_t log;           // The caller's number for the log.
} JitRange;

typedef struct {
  uint64_t address, time_ns, time_ticks;
  JitRange range;
} JitQuery;

typedef struct JitSweep JitSweep;

// Queries that already have an answer keep it.
JitSweep *jit_sweep_start(JitQuery *queries, size_t count, bool uses_ticks);

// From `time` on, `range` replaces whatever lay there.
void jit_sweep_add(JitSweep *sweep, uint64_t time, JitRange range);

// An address that held nothing at its time gets what it held last. Frees the sweep.
void jit_sweep_finish(JitSweep *sweep);
