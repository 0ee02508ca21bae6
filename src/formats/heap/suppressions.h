// Leak suppressions, as LeakSanitizer and heaptrack write them. A pattern is found anywhere in the
// name of a function, file or object on the stack; "*" is any text, and "^" and "$" are the ends.
#pragma once
#include "model/profile.h"

enum { SUPPRESSION_LIMIT = 1000 };

// The sum of an event over the stacks that match one of the patterns, or that are among the known
// one-time allocations of the C and C++ libraries, the dynamic loader and GLib.
int64_t suppressions_sum(const Profile *profile, EventId event, const Str *patterns, size_t count);
