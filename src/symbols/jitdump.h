// jit-PID.dump, in which a runtime logs each piece of code that it makes or moves, with the
// time, its name, its bytes and its lines. Linux specifies the format in
// tools/perf/Documentation/jitdump-specification.txt.
#pragma once
#include "base/str.h"
#include "base/vec.h"
#include "symbols/jit_sweep.h"

// A forked child shares its parent's file, so each takes only a part of it.
typedef struct {
  int fd;
  uint32_t process_id;            // This process's records always count.
  uint64_t until_ns, until_ticks; // Those of the file's first writer count up to here.
} Jitdump;

typedef struct {
  uint64_t offset; // From the start of the code. The line holds until the next one's.
  Str file;
  uint32_t line;
} JitLine;

typedef VEC(JitLine) JitLines;

typedef struct {
  Str name, bytes;
} JitCode;

// The name is all there is to go by: a runtime may map the file before it writes the header.
bool jitdump_is_named(const char *path);

// Returns false if the file is damaged; what came before the damage is still used.
// A last record that is cut short is no damage, since the runtime may have been killed.
bool jitdump_find(const Jitdump *dump, uint32_t log, JitQuery *queries, size_t count);

JitCode jitdump_code(const Jitdump *dump, const JitRange *range, Arena *arena);
JitLines jitdump_lines(const Jitdump *dump, const JitRange *range, Arena *arena);
