// Adds the tables of time to a profile, in any order. Past TIMELINE_ROW_LIMIT rows a table is made
// coarser, so that memory follows the distinct stacks and not the length of the run.
#pragma once
#include "model/profile.h"

enum { TIMELINE_ROW_LIMIT = 1 << 20 };

// Zeroed, with `profile` set, it is ready. It owns nothing.
typedef struct {
  Profile *profile;
  size_t row_limit;                          // 0 for TIMELINE_ROW_LIMIT.
  size_t sample_room, span_room, point_room; // Raised where too many rows cannot be merged.
} Timeline;

// Says when cost arose that the caller also adds to the stacks. `values` has one for each event
// that the profile has now; events may still be added later.
void timeline_add_sample(Timeline *timeline, Sample sample, const int64_t *values);

// The span must not end before it starts, or past the last time that 64 bits hold.
void timeline_add_span(Timeline *timeline, Span span);

void timeline_add_point(Timeline *timeline, TrackPoint point);

// Puts the tables in the order of time. The events must be complete by then.
void timeline_finish(Timeline *timeline);

// For times that were changed afterwards.
void timeline_sort_samples(Profile *profile);
