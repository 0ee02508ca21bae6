// Leak suppressions, as LeakSanitizer and heaptrack write them. A pattern is found anywhere in the
// name of a function, file or object on the stack; "*" is any text, and "^" and "$" are the ends.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#define SUPPRESSION_MARK "leak:"
enum { SUPPRESSION_LIMIT = 1000 };

typedef VEC(Str) Suppressions;

// Adds the patterns of a file's "leak:PATTERN" lines. Their text lives in the arena.
bool suppressions_read(const char *path, Arena *arena, Suppressions *patterns, Error *error);

// Marks the leaks of the stacks that match one of the patterns, or that are among the known
// one-time allocations of the C and C++ libraries, the dynamic loader and GLib. After
// heap_ledger_finish.
void suppressions_apply(Profile *profile, const Str *patterns, size_t count);
