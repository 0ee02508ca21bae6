#include "analysis/time_range.h"

static void widen(TimeRange *range, int64_t start_ns, int64_t duration_ns) {
  bool is_instant = !duration_ns && start_ns < INT64_MAX;
  range->start_ns = value_min(range->start_ns, start_ns);
  range->end_ns = value_max(range->end_ns, start_ns + duration_ns + is_instant);
}

TimeRange time_range_of_profile(const Profile *profile) {
  TimeRange range = {INT64_MAX, INT64_MIN};
  VEC_EACH (sample, &profile->samples)
    widen(&range, sample->time_ns, sample->duration_ns);
  VEC_EACH (span, &profile->spans)
    widen(&range, span->start_ns, span->duration_ns);
  VEC_EACH (wait, &profile->lock_waits)
    widen(&range, wait->start_ns, wait->duration_ns);
  VEC_EACH (frame, &profile->screen_frames)
    widen(&range, frame->start_ns, frame->duration_ns);
  VEC_EACH (point, &profile->track_points)
    widen(&range, point->time_ns, 0);
  return range.start_ns < range.end_ns ? range : (TimeRange){0};
}

bool time_range_can_filter(const Profile *profile) {
  if (profile->samples.count)
    return true;
  VEC_EACH (span, &profile->spans)
    if (span->kind == SPAN_CALL)
      return true;
  return false;
}

// Rounded to the nearest, so that a single count lies at the middle of its stretch.
static int64_t share_before(int64_t time_ns, TimeRange stretch, int64_t value) {
  int64_t length_ns = time_range_length_ns(stretch);
  __int128 scaled = (__int128)value * (time_ns - stretch.start_ns);
  return (int64_t)((scaled + (value < 0 ? -length_ns : length_ns) / 2) / length_ns);
}

int64_t time_range_share(TimeRange range, TimeRange stretch, int64_t value) {
  TimeRange part = time_range_clip(range, stretch);
  if (part.start_ns == stretch.start_ns && part.end_ns == stretch.end_ns)
    return value;
  return share_before(part.end_ns, stretch, value) - share_before(part.start_ns, stretch, value);
}
