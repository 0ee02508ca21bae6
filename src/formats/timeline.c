#include "formats/timeline.h"

#include "base/memory.h"

#include <string.h>

enum {
  TIME_BITS = 64,
  WIDEST_STEP_BITS = 62,
  NARROW_EVENTS = 8, // Samples of more events than this get fewer rows.
};

static size_t row_limit(const Timeline *timeline) {
  return timeline->row_limit ? timeline->row_limit : TIMELINE_ROW_LIMIT;
}

static int bit_length(uint64_t value) {
  return value ? TIME_BITS - __builtin_clzll(value) : 0;
}

// Steps are powers of two. Two times share a step of 2^bits ns from this number of bits on.
static int bits_to_join(int64_t a, int64_t b) {
  return bit_length((uint64_t)a ^ (uint64_t)b);
}

static int step_bits(int64_t step_ns) {
  return bit_length((uint64_t)step_ns >> 1);
}

// `joins` counts pairs of neighbours by bits_to_join. Returns the finest step that joins `excess`,
// or all that can be joined.
static int choose_bits(const size_t *joins, size_t excess, int least) {
  int bits = 0;
  size_t joined = joins[0];
  for (int wider = 1; wider <= WIDEST_STEP_BITS && joined < excess; wider++) {
    joined += joins[wider];
    bits = joins[wider] ? wider : bits;
  }
  return bits > least ? bits : least;
}

// Validation refuses a sum that has stuck at either end.
static int64_t add_saturating(int64_t a, int64_t b) {
  int64_t sum;
  return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static void widen_values(Profile *profile) {
  size_t rows = profile->samples.count, width = profile->events.count;
  if (profile->sample_values.count == rows * width)
    return;
  size_t old_width = profile->sample_values.count / rows;
  VEC_RESIZE(&profile->sample_values, rows * width);
  for (size_t row = rows; row--;) {
    int64_t *values = profile_sample_values(profile, row);
    memmove(values, profile->sample_values.items + row * old_width, old_width * sizeof *values);
    memset(values + old_width, 0, (width - old_width) * sizeof *values);
  }
}

static int order_places(const Sample *a, const Sample *b) {
  return ORDER(a->thread, b->thread) ?: ORDER(a->stack, b->stack) ?: ORDER(a->location, b->location);
}

// These two compare row numbers, and keep equal rows in their order.
static int compare_times(const void *left, const void *right, void *samples) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return ORDER(((Sample *)samples)[a].time_ns, ((Sample *)samples)[b].time_ns) ?: ORDER(a, b);
}

static int compare_places(const void *left, const void *right, void *samples) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return order_places((Sample *)samples + a, (Sample *)samples + b)
             ?: compare_times(left, right, samples);
}

static void sort_samples(Profile *profile, int (*compare)(const void *, const void *, void *)) {
  size_t count = profile->samples.count, size = profile->events.count * sizeof(int64_t);
  Sample *samples = profile->samples.items;
  AUTO_FREE uint32_t *sources = memory_new(count, sizeof *sources);
  for (uint32_t row = 0; row < count; row++)
    sources[row] = row;
  qsort_r(sources, count, sizeof *sources, compare, samples);

  // Each cycle of the permutation moves round in place.
  AUTO_FREE int64_t *first_values = memory_new(profile->events.count, sizeof *first_values);
  for (uint32_t start = 0; start < count; start++) {
    Sample first = samples[start];
    memcpy(first_values, profile_sample_values(profile, start), size);
    for (uint32_t row = start, source; (source = sources[row]) != row; row = source) {
      sources[row] = row;
      samples[row] = source == start ? first : samples[source];
      memcpy(profile_sample_values(profile, row),
             source == start ? first_values : profile_sample_values(profile, source), size);
    }
  }
}

static void merge_samples(Profile *profile, size_t wanted) {
  sort_samples(profile, compare_places);
  Sample *samples = profile->samples.items;
  size_t count = profile->samples.count, width = profile->events.count, joins[TIME_BITS + 1] = {0};
  for (size_t row = 1; row < count; row++)
    if (!order_places(&samples[row - 1], &samples[row]))
      joins[bits_to_join(samples[row - 1].time_ns, samples[row].time_ns)]++;
  int bits = choose_bits(joins, count - wanted, step_bits(profile->sample_step_ns));
  if (!bits && !joins[0] && wanted < count)
    return;
  profile->sample_step_ns = INT64_C(1) << bits;

  size_t last = 0;
  for (size_t row = 1; row < count; row++) {
    const int64_t *values = profile_sample_values(profile, row);
    Sample *into = &samples[last];
    if (order_places(into, &samples[row]) ||
        bits_to_join(into->time_ns, samples[row].time_ns) > bits) {
      samples[++last] = samples[row];
      memmove(profile_sample_values(profile, last), values, width * sizeof *values);
      continue;
    }
    into->duration_ns = add_saturating(into->duration_ns, samples[row].duration_ns);
    int64_t *sums = profile_sample_values(profile, last);
    for (size_t event = 0; event < width; event++)
      sums[event] = add_saturating(sums[event], values[event]);
  }
  profile->samples.count = last + 1;
  profile->sample_values.count = profile->samples.count * width;
}

void timeline_add_sample(Timeline *timeline, Sample sample, const int64_t *values) {
  Profile *profile = timeline->profile;
  size_t count = profile->samples.count, width = profile->events.count, limit = row_limit(timeline);
  if (width > NARROW_EVENTS)
    limit = limit / width * NARROW_EVENTS + 1;
  widen_values(profile);
  if (count >= limit && count >= timeline->sample_room) {
    merge_samples(profile, limit / 2);
    timeline->sample_room = 2 * profile->samples.count;
  }
  memcpy(profile_add_sample(profile, sample), values, width * sizeof *values);
}

static bool is_too_short(const Profile *profile, const Span *span) {
  return span->kind != SPAN_LIFE && span->duration_ns < profile->shortest_span_ns;
}

// No call is longer than its caller, so what is left still nests.
static void drop_short_spans(Profile *profile, size_t wanted) {
  size_t lengths[TIME_BITS + 1] = {0}, kept = 0;
  VEC_EACH (span, &profile->spans)
    lengths[bit_length((uint64_t)span->duration_ns)] += span->kind != SPAN_LIFE;
  int bits = choose_bits(lengths, profile->spans.count - wanted, 0);
  if (INT64_C(1) << bits > profile->shortest_span_ns)
    profile->shortest_span_ns = INT64_C(1) << bits;
  VEC_EACH (span, &profile->spans)
    if (!is_too_short(profile, span))
      profile->spans.items[kept++] = *span;
  profile->spans.count = kept;
}

void timeline_add_span(Timeline *timeline, Span span) {
  Profile *profile = timeline->profile;
  if (profile->spans.count >= row_limit(timeline) && profile->spans.count >= timeline->span_room) {
    drop_short_spans(profile, row_limit(timeline) / 2);
    timeline->span_room = 2 * profile->spans.count;
  }
  if (!is_too_short(profile, &span))
    VEC_PUSH(&profile->spans, span);
}

// A caller comes before its callees, and has the smaller stack.
static int compare_spans(const void *left, const void *right) {
  const Span *a = left, *b = right;
  return ORDER(a->start_ns, b->start_ns)
             ?: ORDER(b->duration_ns, a->duration_ns)
             ?: ORDER(a->stack, b->stack) ?: ORDER(a->thread, b->thread) ?: ORDER(a->kind, b->kind);
}

static int compare_points(const void *left, const void *right) {
  const TrackPoint *a = left, *b = right;
  return ORDER(a->track, b->track) ?: ORDER(a->time_ns, b->time_ns) ?: ORDER(a->value, b->value);
}

// Keeps the highest and the last point of each step: the peak, and the level that goes on.
static void thin_points(Profile *profile, size_t wanted) {
  VEC_SORT(&profile->track_points, compare_points);
  TrackPoint *points = profile->track_points.items;
  size_t count = profile->track_points.count, joins[TIME_BITS + 1] = {0}, kept = 0;
  for (size_t row = 1; row < count; row++)
    if (points[row - 1].track == points[row].track)
      joins[bits_to_join(points[row - 1].time_ns, points[row].time_ns)]++;
  int bits = choose_bits(joins, count - wanted / 2, step_bits(profile->track_step_ns));
  profile->track_step_ns = INT64_C(1) << bits;
  for (size_t start = 0, end; start < count; start = end) {
    size_t highest = start;
    for (end = start + 1; end < count && points[end].track == points[start].track &&
                          bits_to_join(points[start].time_ns, points[end].time_ns) <= bits;
         end++)
      highest = points[end].value >= points[highest].value ? end : highest;
    if (highest != end - 1)
      points[kept++] = points[highest];
    points[kept++] = points[end - 1];
  }
  profile->track_points.count = kept;
}

void timeline_add_point(Timeline *timeline, TrackPoint point) {
  Profile *profile = timeline->profile;
  size_t count = profile->track_points.count;
  if (count >= row_limit(timeline) && count >= timeline->point_room) {
    thin_points(profile, row_limit(timeline) / 2);
    timeline->point_room = 2 * profile->track_points.count;
  }
  VEC_PUSH(&profile->track_points, point);
}

static bool samples_are_in_order(const Profile *profile) {
  for (size_t row = 1; row < profile->samples.count; row++)
    if (profile->samples.items[row].time_ns < profile->samples.items[row - 1].time_ns)
      return false;
  return true;
}

void timeline_sort_samples(Profile *profile) {
  if (!samples_are_in_order(profile))
    sort_samples(profile, compare_times);
}

void timeline_finish(Timeline *timeline) {
  Profile *profile = timeline->profile;
  widen_values(profile);
  if (profile->sample_step_ns)
    merge_samples(profile, profile->samples.count);
  timeline_sort_samples(profile);
  VEC_SORT(&profile->spans, compare_spans);
  VEC_SORT(&profile->track_points, compare_points);
}
