// Leak suppressions, as LeakSanitizer and heaptrack write them. A pattern is found anywhere in the
// name of a function, file or object on the stack; "*" is any text, and "^" and "$" are the ends.
#pragma once
#include "base/error.h"
#include "model/profile.h"

enum { SUPPRESSION_LIMIT = 1000 };

typedef VEC(Str) Suppressions;

// Adds the patterns of a file's "leak:PATTERN" lines. Their text lives in the arena.
bool suppressions_read(const char *path, Arena *arena, Suppressions *patterns, Error *error);

// The sum of an event over the stacks that match one of the patterns, or that are among the known
// one-time allocations of the C and C++ libraries, the dynamic loader and GLib.
int64_t suppressions_sum(const Profile *profile, EventId event, const Str *patterns, size_t count);
