// /tmp/perf-PID.map, in which a runtime names its code: "START SIZE NAME" on each line,
// with the numbers in hexadecimal. It has no times, so a later line overrides an earlier one.
#pragma once
#include "base/str.h"
#include "symbols/jit_sweep.h"

#include <stdio.h>
#include <time.h>

// Returns null if there is none, or if it is another user's or was last written before `since`.
FILE *perf_map_open(uint32_t process_id, struct timespec since);

// The same for a living process, which may have a /tmp and an id of its own in a container.
FILE *perf_map_open_within(uint32_t process_id, uint32_t inner_id, struct timespec since);

// Both skip lines that make no sense. The first sets only the range's start and size.
bool perf_map_next(FILE *map, JitRange *range, Str *name, Arena *arena);
void perf_map_find(FILE *map, uint32_t log, JitQuery *queries, size_t count);

Str perf_map_name(FILE *map, const JitRange *range, Arena *arena);
