// Two profiles as one, so that every view of a profile can show a comparison. Its events are the
// common ones twice over: first the new profile's, and then the base's. It has a function for each
// pair, one thread, and neither addresses nor time. The base's lines stand where they have moved
// to.
#pragma once
#include "query/diff/comparison.h"

// What a joined profile cannot say of its base, since its counts of calls are the new profile's.
typedef struct {
  Str title;
  const int64_t *calls; // By function; null if they are unknown.
} Base;

// The profile owns all of itself, and `base->calls`.
Profile *joined_new(Comparison *comparison, Base *base);

// The name under which it holds the base's text of a file, and the cost of lines that are gone.
Str joined_base_path(Arena *arena, Str path);

// The reverse, or `path` if it is not such a name.
Str joined_new_path(Arena *arena, Str path);
