// Times as users write them, from the start of the recording: "1.5" or "1.5s", "200ms", "30us".
#pragma once
#include "analysis/time_range.h"
#include "base/error.h"

// What is finer than a nanosecond is dropped, and what is too long for 64 bits is as long as can
// be.
bool time_choice_parse(const char *text, int64_t *time_ns);

// One end of a range. `name` is for errors.
typedef struct {
  const char *name;
  const char *text; // Null for that end of the recording.
} TimeBound;

// `whole` is the recording's range, and the result is cut to it. Fails if nothing is left.
bool time_choice_read(TimeRange whole, TimeBound from, TimeBound until, TimeRange *range,
                      Error *error);

// Exactly, and as time_choice_read() takes it: "1.25 s".
Str time_choice_text(Arena *arena, int64_t time_ns);
