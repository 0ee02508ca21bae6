// What an export has to leave out: what this profile really has, less what the format holds.
#pragma once
#include "model/profile.h"

typedef enum {
  CONTENT_EVENTS = 1 << 0, // More than the first.
  CONTENT_CALLS = 1 << 1,  // Who calls whom.
  CONTENT_CALL_COUNTS = 1 << 2,
  CONTENT_STACKS = 1 << 3,
  CONTENT_SMALL_FUNCTIONS = 1 << 4, // All that would crowd a picture.
  CONTENT_THREADS = 1 << 5,         // And processes.
  CONTENT_LABELS = 1 << 6,
  CONTENT_LINES = 1 << 7,
  CONTENT_INLINES = 1 << 8,
  CONTENT_JUMPS = 1 << 9,
  CONTENT_DATA = 1 << 10,
  CONTENT_TIMES = 1 << 11, // Samples and spans.
  CONTENT_TRACKS = 1 << 12,
  CONTENT_HEAP_OVER_TIME = 1 << 13,
  CONTENT_SOURCE = 1 << 14,
  CONTENT_CODE = 1 << 15,
  CONTENT_FRACTIONS = 1 << 16, // Without it, values are written as they are stored.
  CONTENT_NEGATIVES = 1 << 17, // Without it, they are written, but some readers misread them.
  CONTENT_BASE = 1 << 18,
  CONTENT_FRAMES = 1 << 19,
  CONTENT_ALL = (1 << 20) - 1,
  CONTENT_NEEDS_COUNTS = 1 << 20, // A demand of the format: no call is without a count.
} Content;

typedef uint32_t Contents;
typedef VEC(Str) Losses;

// What a format of bare paths lacks: only a sampler's stacks have inlined calls on them.
Contents losses_of_paths(const Profile *profile);

// Whether the threads are nothing but sets of labels, as those of one pprof file are.
bool losses_threads_are_labels(const Profile *profile);

// Returns sentences for the user, which live in `arena`. `title` is the format's.
Losses losses_describe(Arena *arena, const Profile *profile, Contents held, const char *title);
