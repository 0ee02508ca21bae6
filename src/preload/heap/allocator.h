// The C library's allocation functions, which pass each call on to whichever allocator comes next.
#pragma once
#include <stdbool.h>

// Whether the program has a `malloc` of its own, which then comes before ours.
bool allocator_is_bypassed(void);

// Whether a function is in the same library as the next `malloc`.
bool allocator_has(const void *function);
