#include "query/lanes.h"

#include "analysis/time_events.h"
#include "base/buckets.h"

#include <math.h>

const char *const STATE_NAMES[STATE_COUNT] = {
    [STATE_RUNNING] = "running",   [STATE_SAMPLED] = "sampled", [STATE_CALL] = "call",
    [STATE_RUNNABLE] = "runnable", [STATE_LOCK] = "lock",       [STATE_IO] = "io",
    [STATE_CHILD] = "child",       [STATE_SLEEP] = "sleep",     [STATE_WAITING] = "waiting",
};

ThreadState lanes_state_of_cause(const Profile *profile, FunctionId function) {
  static const ThreadState STATES[WAIT_CAUSE_COUNT + 1] = {
      [WAIT_LOCK] = STATE_LOCK,
      [WAIT_SLEEP] = STATE_SLEEP,
      [WAIT_IO] = STATE_IO,
      [WAIT_CHILD] = STATE_CHILD,
      [WAIT_RUNNABLE] = STATE_RUNNABLE,
      [WAIT_OTHER] = STATE_WAITING,
      [WAIT_CAUSE_COUNT] = STATE_COUNT,
  };
  return STATES[profile_wait_cause(profile, function)];
}

typedef struct {
  const Profile *profile;
  Lanes *lanes;
  Arena *arena;
  Buckets samples, spans; // By thread.
  ThreadState *causes;    // By function.
  bool samples_hold_waits;
  VEC(Stretch) made;
  Arena scratch;
} Builder;

static ThreadState state_at(const Builder *builder, StackId stack, ThreadState otherwise) {
  ThreadState cause = builder->causes[builder->profile->stacks.items[stack].function];
  return cause == STATE_COUNT ? otherwise : cause;
}

static int compare_stretches(const void *left, const void *right) {
  const Stretch *a = left, *b = right;
  return ORDER(a->time.start_ns, b->time.start_ns)
             ?: ORDER(b->time.end_ns, a->time.end_ns) ?: ORDER(a->stack, b->stack);
}

static void sort_made(Builder *builder) {
  for (size_t i = 1; i < builder->made.count; i++)
    if (compare_stretches(&builder->made.items[i - 1], &builder->made.items[i]) > 0) {
      VEC_SORT(&builder->made, compare_stretches);
      return;
    }
}

static Stretches keep_made(Builder *builder) {
  sort_made(builder);
  size_t count = builder->made.count;
  Stretch *kept = arena_new(builder->arena, count, sizeof *kept);
  for (size_t i = 0; i < count; i++) {
    kept[i] = builder->made.items[i];
    kept[i].reach_ns = value_max(kept[i].time.end_ns, i ? kept[i - 1].reach_ns : INT64_MIN);
  }
  builder->made.count = 0;
  return (Stretches){kept, count};
}

static Stretches find_samples(Builder *builder, ThreadId thread) {
  ThreadState busy = builder->samples_hold_waits ? STATE_RUNNING : STATE_SAMPLED;
  BUCKET_EACH (row, &builder->samples, thread) {
    const Sample *sample = &builder->profile->samples.items[*row];
    // Where samples account for all the time, an instant is only a count of some other event.
    if (sample->duration_ns || !builder->samples_hold_waits)
      VEC_PUSH(&builder->made, (Stretch){time_range_lasting(sample->time_ns, sample->duration_ns),
                                         .stack = sample->stack, .location = sample->location,
                                         .state = state_at(builder, sample->stack, busy)});
  }
  return keep_made(builder);
}

static void gather_spans(Builder *builder, ThreadId thread, SpanKind kind, ThreadState state) {
  BUCKET_EACH (row, &builder->spans, thread) {
    const Span *span = &builder->profile->spans.items[*row];
    if (span->kind == kind && span->duration_ns)
      VEC_PUSH(
          &builder->made,
          (Stretch){time_range_lasting(span->start_ns, span->duration_ns), .stack = span->stack,
                    .state = kind == SPAN_WAITING ? state_at(builder, span->stack, state) : state});
  }
}

static Stretches find_switches(Builder *builder, ThreadId thread) {
  gather_spans(builder, thread, SPAN_RUNNING, STATE_RUNNING);
  gather_spans(builder, thread, SPAN_RUNNABLE, STATE_RUNNABLE);
  gather_spans(builder, thread, SPAN_WAITING, STATE_WAITING);
  return keep_made(builder);
}

typedef VEC(const Span *) Calls;

static int compare_calls(const void *left, const void *right) {
  const Span *a = *(const Span *const *)left, *b = *(const Span *const *)right;
  return ORDER(a->start_ns, b->start_ns) ?: ORDER(b->duration_ns, a->duration_ns) ?: ORDER(a->stack, b->stack);
}

// Cuts nested calls into the stretches of their own time, or without `stretches` only counts those.
static size_t cut_calls(const Calls *calls, Lane *lane, Stretch *stretches) {
  AUTO_VEC Calls open = {0};
  int64_t now_ns = INT64_MIN;
  size_t count = 0;
  for (size_t next = 0; next < calls->count || open.count;) {
    int64_t start_ns = next < calls->count ? calls->items[next]->start_ns : INT64_MAX;
    if (open.count) {
      const Span *call = open.items[open.count - 1];
      int64_t end_ns = call->start_ns + call->duration_ns, until_ns = value_min(end_ns, start_ns);
      if (until_ns > now_ns && stretches)
        stretches[count] = (Stretch){{now_ns, until_ns},
                                     until_ns,
                                     call->duration_ns,
                                     call->stack,
                                     .depth = (uint32_t)open.count,
                                     STATE_CALL};
      count += until_ns > now_ns;
      now_ns = value_max(now_ns, until_ns);
      if (end_ns <= start_ns) {
        open.count--;
        continue;
      }
    }
    VEC_PUSH(&open, calls->items[next++]);
    now_ns = start_ns;
    if (open.count > lane->most_depth)
      lane->most_depth = (uint32_t)open.count;
  }
  return count;
}

static Stretches find_calls(Builder *builder, Lane *lane) {
  AUTO_VEC Calls calls = {0};
  bool is_sorted = true;
  BUCKET_EACH (row, &builder->spans, lane->thread) {
    const Span *span = &builder->profile->spans.items[*row];
    if (span->kind != SPAN_CALL || !span->duration_ns)
      continue;
    is_sorted &= !calls.count || compare_calls(&calls.items[calls.count - 1], &span) <= 0;
    VEC_PUSH(&calls, span);
  }
  if (!is_sorted)
    VEC_SORT(&calls, compare_calls);
  Stretch *stretches = arena_new(builder->arena, cut_calls(&calls, lane, NULL), sizeof *stretches);
  return (Stretches){stretches, cut_calls(&calls, lane, stretches)};
}

// Whether both give each state the same time, to within a small part of all.
static bool tell_the_same(Stretches a, Stretches b) {
  const double most_share = 0.02;
  double differences_ns[STATE_COUNT] = {0}, all_ns = 0, apart_ns = 0;
  for (size_t i = 0; i < a.count; i++) {
    all_ns += (double)time_range_length_ns(a.items[i].time);
    differences_ns[a.items[i].state] += (double)time_range_length_ns(a.items[i].time);
  }
  for (size_t i = 0; i < b.count; i++)
    differences_ns[b.items[i].state] -= (double)time_range_length_ns(b.items[i].time);
  for (ThreadState state = 0; state < STATE_COUNT; state++)
    apart_ns += fabs(differences_ns[state]);
  return apart_ns <= most_share * all_ns;
}

// Samples that hold waits account for all the time, but place it only roughly. Spans place it
// better, unless they are coarse or lack the causes of brief waits.
static Lane find_lane(Builder *builder, ThreadId thread) {
  Lane lane = {thread, .places = find_samples(builder, thread)};
  if (!lane.places.count)
    lane.places = find_calls(builder, &lane);
  lane.states = find_switches(builder, thread);
  if (!lane.states.count || (builder->samples_hold_waits && lane.places.count &&
                             !tell_the_same(lane.places, lane.states)))
    lane.states = lane.places;
  BUCKET_EACH (row, &builder->spans, thread) {
    const Span *span = &builder->profile->spans.items[*row];
    if (span->kind == SPAN_LIFE)
      lane.life = time_range_lasting(span->start_ns, span->duration_ns);
  }
  for (size_t i = 0; i < lane.states.count; i++)
    builder->lanes->has_state[lane.states.items[i].state] = true;
  return lane;
}

// Of points at one time, the highest comes last and so goes on.
static int compare_points(const void *left, const void *right) {
  const TrackPoint *a = left, *b = right;
  return ORDER(a->track, b->track) ?: ORDER(a->time_ns, b->time_ns) ?: ORDER(a->value, b->value);
}

static const Curve *find_curves(Arena *arena, const Profile *profile) {
  Curve *curves = arena_new(arena, profile->tracks.count, sizeof *curves);
  size_t count = profile->track_points.count;
  if (!count)
    return curves;
  TrackPoint *points = arena_new(arena, count, sizeof *points);
  memcpy(points, profile->track_points.items, count * sizeof *points);
  qsort(points, count, sizeof *points, compare_points);
  for (const TrackPoint *point = points; point < points + count; point++) {
    Curve *curve = &curves[point->track];
    *curve = (Curve){curve->points ?: point, curve->count + 1, fmin(curve->lowest, point->value),
                     fmax(curve->highest, point->value)};
  }
  return curves;
}

static Buckets group(Builder *builder, const void *rows, size_t count, size_t row_size,
                     size_t key_offset, size_t key_count) {
  uint32_t *keys = arena_new(&builder->scratch, count, sizeof *keys);
  for (size_t row = 0; row < count; row++)
    memcpy(&keys[row], (const char *)rows + row * row_size + key_offset, sizeof *keys);
  return buckets_new(&builder->scratch, keys, count, key_count);
}

// The rows of a table, by a field that is an id in another.
#define GROUP(builder, table, field, other)                                                        \
  group(builder, (table)->items, (table)->count, sizeof *(table)->items,                           \
        offsetof(typeof(*(table)->items), field), (other)->count)

static int compare_lanes(const void *left, const void *right) {
  const Lane *a = left, *b = right;
  return ORDER(a->number, b->number) ?: ORDER(a->thread, b->thread);
}

static bool is_of_machine(const Profile *profile, TrackId id) {
  return profile->tracks.items[id].flags & TRACK_IS_OF_MACHINE;
}

static LaneRow *add_shared_rows(const Builder *builder, LaneRow *row) {
  const Profile *profile = builder->profile;
  Screens screens = screens_find(builder->arena, profile, profile);
  for (const Screen *screen = screens.items; screen < screens.items + screens.count; screen++)
    if (screen->count)
      *row++ =
          (LaneRow){LANE_ROW_FRAMES, profile->surfaces.items[screen->id].part, .screen = screen};
  for (TrackId id = 0; id < profile->tracks.count; id++)
    if (is_of_machine(profile, id))
      *row++ = (LaneRow){LANE_ROW_COUNTER, profile->tracks.items[id].part, .track = id};
  return row;
}

static void add_rows(Builder *builder) {
  const Profile *profile = builder->profile;
  Lanes *lanes = builder->lanes;
  Buckets threads = GROUP(builder, &profile->threads, part, &profile->parts);
  Buckets tracks = GROUP(builder, &profile->tracks, part, &profile->parts);
  Lane *all = arena_new(builder->arena, profile->threads.count, sizeof *all), *end = all;
  LaneRow *row = add_shared_rows(builder, lanes->rows + 1);
  for (PartId part = 0; part < profile->parts.count; part++) {
    Lane *first = end;
    BUCKET_EACH (thread, &threads, part) {
      Lane lane = find_lane(builder, *thread);
      lane.number = profile->threads.items[*thread].number;
      if (lane.states.count || lane.life.start_ns < lane.life.end_ns)
        *end++ = lane;
    }
    size_t count = (size_t)(end - first);
    qsort(first, count, sizeof *first, compare_lanes);
    if (profile->parts.count > 1 && count != 1 && count + buckets_size(&tracks, part))
      *row++ = (LaneRow){LANE_ROW_PROCESS, part, first, .lane_count = count};
    for (const Lane *lane = first; lane < end; lane++)
      *row++ = (LaneRow){LANE_ROW_THREAD, part, lane, 1, .is_alone = count == 1};
    BUCKET_EACH (track, &tracks, part)
      if (!is_of_machine(profile, *track))
        *row++ = (LaneRow){LANE_ROW_COUNTER, part, .track = *track};
  }
  lanes->rows[0] = (LaneRow){LANE_ROW_ALL, .lanes = all, .lane_count = (size_t)(end - all)};
  lanes->row_count = (size_t)(row - lanes->rows);
}

const Lanes *lanes_new(Arena *arena, const Profile *profile) {
  Lanes *lanes = arena_new(arena, 1, sizeof *lanes);
  size_t most_rows = 1 + profile->parts.count + profile->threads.count + profile->tracks.count +
                     profile->surfaces.count;
  *lanes = (Lanes){time_range_of_profile(profile), arena_new(arena, most_rows, sizeof(LaneRow)),
                   .curves = find_curves(arena, profile)};
  Builder builder = {profile, lanes, .arena = arena};
  builder.samples = GROUP(&builder, &profile->samples, thread, &profile->threads);
  builder.spans = GROUP(&builder, &profile->spans, thread, &profile->threads);
  builder.causes = arena_new(&builder.scratch, profile->functions.count, sizeof *builder.causes);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    builder.causes[id] = lanes_state_of_cause(profile, id);
  builder.samples_hold_waits = event_named(profile, STR(OFF_CPU_EVENT)) != NO_EVENT;
  add_rows(&builder);
  VEC_FREE(&builder.made);
  arena_free(&builder.scratch);
  return lanes;
}

Stretches lanes_near(Stretches stretches, TimeRange window) {
  size_t first = 0;
  for (size_t high = stretches.count; first < high;) {
    size_t middle = first + (high - first) / 2;
    if (stretches.items[middle].reach_ns < window.start_ns)
      first = middle + 1;
    else
      high = middle;
  }
  size_t end = first;
  while (end < stretches.count && stretches.items[end].time.start_ns < window.end_ns)
    end++;
  return end > first ? (Stretches){stretches.items + first, end - first} : (Stretches){0};
}

size_t lanes_points_until(const Curve *curve, int64_t time_ns) {
  size_t low = 0;
  for (size_t high = curve->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (curve->points[middle].time_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

size_t lanes_frames_until(const Screen *screen, int64_t time_ns) {
  size_t low = 0;
  for (size_t high = screen->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (screen_frame_end_ns(&screen->frames[middle]) <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
