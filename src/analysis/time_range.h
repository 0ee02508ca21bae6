// Stretches of a recording's time. Whatever lasts is divided among ranges by its overlap with each,
// and an instant belongs to the one that holds it, so adjacent ranges add up exactly.
#pragma once
#include "analysis/values.h"
#include "model/profile.h"

// On the recording's clock. It holds its start, and not its end.
typedef struct {
  int64_t start_ns, end_ns;
} TimeRange;

// The least range that holds all that has a time. It is empty if nothing has.
TimeRange time_range_of_profile(const Profile *profile);

// Whether any cost has a time, so that a range can be chosen.
bool time_range_can_filter(const Profile *profile);

static inline TimeRange time_range_lasting(int64_t start_ns, int64_t duration_ns) {
  return (TimeRange){start_ns, start_ns + duration_ns};
}

// At most INT64_MAX.
static inline int64_t time_range_length_ns(TimeRange range) {
  int64_t length_ns;
  return __builtin_sub_overflow(range.end_ns, range.start_ns, &length_ns) ? INT64_MAX : length_ns;
}

// Whether any of `stretch` is in the range. An empty one is the instant of its start.
static inline bool time_range_meets(TimeRange range, TimeRange stretch) {
  return stretch.start_ns < range.end_ns &&
         (stretch.end_ns > range.start_ns || stretch.start_ns >= range.start_ns);
}

// The part of a stretch that meets the range.
static inline TimeRange time_range_clip(TimeRange range, TimeRange stretch) {
  return (TimeRange){value_max(range.start_ns, stretch.start_ns),
                     value_min(range.end_ns, stretch.end_ns)};
}

// The range's part of a value that arose evenly over a stretch that meets it.
int64_t time_range_share(TimeRange range, TimeRange stretch, int64_t value);
