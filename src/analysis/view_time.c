#include "analysis/view_time.h"

#include "analysis/stack_graph.h"
#include "base/amount.h"
#include "base/map.h"

// What the spans say of one stack in one thread.
typedef struct {
  int64_t self_ns;                   // Within the range.
  int64_t count, before, before_end; // All its spans, and those that begin before each end.
  int64_t calls;
  ThreadId thread;
  StackId stack;
  LocationId location;
} Traced;

typedef struct {
  View *view;
  const Profile *all;
  TimeRange range;
  Profile made; // Owns the tables of costs while they grow, and borrows the rest.
  Map stack_rows, cost_rows, call_rows, traced_rows;
  VEC(Traced) traced;
  bool *is_sampled, *is_traced; // By thread.
  Arena arena;
} Clipper;

static size_t find_stack_cost(Clipper *clipper, StackCost cost) {
  MapKey key = {map_pack(cost.stack, cost.location), cost.thread};
  uint32_t *row = map_slot(&clipper->stack_rows, key);
  if (*row == MAP_ABSENT) {
    *row = (uint32_t)clipper->made.stack_costs.count;
    profile_add_stack_cost(&clipper->made, cost);
  }
  return *row;
}

static size_t find_cost(void *context, Cost cost) {
  Clipper *clipper = context;
  uint32_t *row = map_slot(&clipper->cost_rows, (MapKey){cost.thread, cost.location});
  if (*row == MAP_ABSENT) {
    *row = (uint32_t)clipper->made.costs.count;
    profile_add_cost(&clipper->made, cost);
  }
  return *row;
}

static size_t find_call(void *context, ThreadId thread, LocationId site, FunctionId callee) {
  Clipper *clipper = context;
  uint32_t *row = map_slot(&clipper->call_rows, (MapKey){map_pack(site, callee), thread});
  if (*row == MAP_ABSENT) {
    *row = (uint32_t)clipper->made.calls.count;
    profile_add_call(&clipper->made, (Call){.thread = thread, .site = site, .callee = callee});
  }
  return *row;
}

static void clip_sample(Clipper *clipper, Sample sample, const int64_t *whole) {
  TimeRange stretch = time_range_lasting(sample.time_ns, sample.duration_ns);
  TimeRange part = time_range_clip(clipper->range, stretch);
  size_t width = clipper->all->events.count;
  sample.time_ns = part.start_ns;
  sample.duration_ns = time_range_length_ns(part);
  int64_t *values = profile_add_sample(&clipper->view->profile, sample);
  for (EventId event = 0; event < width; event++)
    values[event] = time_range_share(clipper->range, stretch, whole[event]);
  if (values_are_zero(values, width))
    return;
  size_t row =
      find_stack_cost(clipper, (StackCost){0, sample.thread, sample.stack, sample.location});
  values_add(profile_stack_values(&clipper->made, row), values, width);
}

static bool holds_sample(TimeRange range, const Sample *sample) {
  return time_range_meets(range, time_range_lasting(sample->time_ns, sample->duration_ns));
}

static void clip_samples(Clipper *clipper) {
  const Profile *all = clipper->all;
  View *view = clipper->view;
  size_t count = 0;
  VEC_EACH (sample, &all->samples) {
    clipper->is_sampled[sample->thread] = true;
    count += holds_sample(clipper->range, sample);
  }
  VIEW_REPLACE_TABLE(view, &view->profile.samples, count);
  VIEW_REPLACE_TABLE(view, &view->profile.sample_values, count * all->events.count);
  for (size_t row = 0; row < all->samples.count; row++)
    if (holds_sample(clipper->range, &all->samples.items[row]))
      clip_sample(clipper, all->samples.items[row], profile_sample_values(all, row));
}

// The pointer holds until the next call.
static Traced *find_traced(Clipper *clipper, ThreadId thread, StackId stack) {
  uint32_t *row = map_slot(&clipper->traced_rows, (MapKey){thread, stack});
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(&clipper->traced, (Traced){.thread = thread, .stack = stack});
  return &clipper->traced.items[*row];
}

static void trace_call(Clipper *clipper, const Span *span, int64_t within_ns) {
  Traced *call = find_traced(clipper, span->thread, span->stack);
  call->self_ns = value_sum(call->self_ns, within_ns);
  call->count++;
  call->before += span->start_ns < clipper->range.start_ns;
  call->before_end += span->start_ns < clipper->range.end_ns;
  clipper->is_traced[span->thread] = true;
  StackId parent = clipper->all->stacks.items[span->stack].parent;
  if (parent && within_ns) {
    Traced *caller = find_traced(clipper, span->thread, parent);
    caller->self_ns = value_difference(caller->self_ns, within_ns);
  }
}

static void clip_spans(Clipper *clipper) {
  View *view = clipper->view;
  VIEW_REPLACE_TABLE(view, &view->profile.spans, clipper->all->spans.count);
  VEC_EACH (span, &clipper->all->spans) {
    TimeRange stretch = time_range_lasting(span->start_ns, span->duration_ns);
    int64_t within_ns = 0;
    if (time_range_meets(clipper->range, stretch)) {
      TimeRange part = time_range_clip(clipper->range, stretch);
      within_ns = time_range_length_ns(part);
      VEC_PUSH(&view->profile.spans,
               (Span){part.start_ns, within_ns, span->thread, span->kind, span->stack});
    }
    if (span->kind == SPAN_CALL && span->stack && !clipper->is_sampled[span->thread])
      trace_call(clipper, span, within_ns);
  }
}

static bool counts_nanoseconds(const Profile *profile, EventId id) {
  const Event *event = &profile->events.items[id];
  return !event->decimals && amount_unit_ns(profile_string(profile, event->unit)) == 1;
}

// Returns, by event, whether spans measure it: it is a time, and their threads have some.
static const bool *join_traced_costs(Clipper *clipper) {
  const Profile *all = clipper->all;
  bool *is_measured = arena_new(&clipper->arena, all->events.count, sizeof *is_measured);
  for (size_t row = 0; row < all->stack_costs.count; row++) {
    const StackCost *cost = &all->stack_costs.items[row];
    if (!clipper->is_traced[cost->thread])
      continue;
    Traced *traced = find_traced(clipper, cost->thread, cost->stack);
    traced->calls += cost->calls;
    traced->location = traced->location ?: cost->location;
    for (EventId event = 0; event < all->events.count; event++)
      is_measured[event] |= profile_stack_values(all, row)[event] != 0;
  }
  for (EventId event = 0; event < all->events.count; event++)
    is_measured[event] &= counts_nanoseconds(all, event);
  return is_measured;
}

// A call may be several spans, or have lost its span, so the counts are shared among the spans.
static int64_t calls_in_range(const Traced *traced) {
  if (traced->before == traced->before_end)
    return 0;
  return time_range_share((TimeRange){traced->before, traced->before_end},
                          (TimeRange){0, traced->count}, traced->calls);
}

static void add_traced_costs(Clipper *clipper) {
  const bool *is_measured = join_traced_costs(clipper);
  VEC_EACH (traced, &clipper->traced) {
    StackCost cost = {calls_in_range(traced), traced->thread, traced->stack, traced->location};
    if (!cost.calls && traced->self_ns <= 0)
      continue;
    int64_t *values = profile_add_stack_cost(&clipper->made, cost);
    for (EventId event = 0; event < clipper->all->events.count; event++)
      values[event] = is_measured[event] ? value_max(traced->self_ns, 0) : 0;
  }
}

static void clip_lock_waits(View *view, const Profile *all, TimeRange range) {
  VIEW_REPLACE_TABLE(view, &view->profile.lock_waits, all->lock_waits.count);
  VEC_EACH (wait, &all->lock_waits) {
    TimeRange stretch = time_range_lasting(wait->start_ns, wait->duration_ns);
    if (!time_range_meets(range, stretch))
      continue;
    LockWait clipped = *wait;
    clipped.start_ns = time_range_clip(range, stretch).start_ns;
    clipped.duration_ns = time_range_length_ns(time_range_clip(range, stretch));
    clipped.wait_ns = time_range_share(range, stretch, wait->wait_ns);
    VEC_PUSH(&view->profile.lock_waits, clipped);
  }
}

// A part of a frame is no frame.
static void clip_screen_frames(View *view, const Profile *all, TimeRange range) {
  VIEW_REPLACE_TABLE(view, &view->profile.screen_frames, all->screen_frames.count);
  VEC_EACH (frame, &all->screen_frames)
    if (frame->start_ns >= range.start_ns && screen_frame_end_ns(frame) <= range.end_ns)
      VEC_PUSH(&view->profile.screen_frames, *frame);
}

// Each track starts at the level that it had reached.
static void clip_tracks(Clipper *clipper) {
  const Profile *all = clipper->all;
  View *view = clipper->view;
  const TrackPoint **latest = arena_new(&clipper->arena, all->tracks.count, sizeof(TrackPoint *));
  VEC_EACH (point, &all->track_points)
    if (point->time_ns <= clipper->range.start_ns &&
        (!latest[point->track] || point->time_ns >= latest[point->track]->time_ns))
      latest[point->track] = point;
  VIEW_REPLACE_TABLE(view, &view->profile.track_points, all->track_points.count);
  VEC_EACH (point, &all->track_points)
    if (point == latest[point->track] ||
        (point->time_ns > clipper->range.start_ns && point->time_ns < clipper->range.end_ns))
      VEC_PUSH(&view->profile.track_points,
               (TrackPoint){value_max(point->time_ns, clipper->range.start_ns), point->value,
                            point->track});
}

static void drop_timeless(Profile *profile) {
  profile->jumps.count = profile->copies.count = profile->base_costs.count = 0;
  profile->data_costs.count = profile->data_values.count = 0;
  profile->phases.count = profile->transfers.count = 0;
  profile->moments.count = profile->holdings.count = profile->block_groups.count = 0;
}

static void warn_of_coarseness(const Clipper *clipper) {
  const Profile *all = clipper->all;
  if (all->sample_step_ns)
    view_warn(clipper->view, "samples were merged, so the range's ends hold only to within %s",
              amount_text(all->sample_step_ns, 0, STR("ns")).text);
  if (all->shortest_span_ns && clipper->traced.count)
    view_warn(clipper->view,
              "calls under %s have no times, so in a range their cost is their callers', or is "
              "left out if they have none",
              amount_text(all->shortest_span_ns, 0, STR("ns")).text);
  VEC_EACH (cost, &all->costs)
    if (!clipper->is_sampled[cost->thread] && !clipper->is_traced[cost->thread]) {
      view_warn(clipper->view, "some threads' costs have no times, and are left out of the range");
      return;
    }
}

// The graph is derived in a profile of its own, since a view's tables cannot grow.
static void make_costs(Clipper *clipper) {
  const Profile *all = clipper->all;
  Profile *made = &clipper->made;
  *made = (Profile){.flags = all->flags,
                    .events = all->events,
                    .functions = all->functions,
                    .threads = all->threads,
                    .stacks = all->stacks};
  clip_samples(clipper);
  clip_spans(clipper);
  add_traced_costs(clipper);
  stack_graph_derive(made, (RowFinder){clipper, find_cost, find_call});
}

static void *adopt_rows(View *view, void *rows, size_t size) {
  void *copy = arena_new(&view->arena, size, 1);
  if (size)
    memcpy(copy, rows, size);
  free(rows);
  return copy;
}

#define ADOPT_TABLE(view, table, made)                                                             \
  ((table)->items = adopt_rows(view, (made)->items, (made)->count * sizeof *(made)->items),        \
   (table)->capacity = (table)->count = (made)->count)

static void adopt_costs(View *view, const Profile *made) {
  Profile *profile = &view->profile;
  ADOPT_TABLE(view, &profile->stack_costs, &made->stack_costs);
  ADOPT_TABLE(view, &profile->stack_values, &made->stack_values);
  ADOPT_TABLE(view, &profile->costs, &made->costs);
  ADOPT_TABLE(view, &profile->cost_values, &made->cost_values);
  ADOPT_TABLE(view, &profile->calls, &made->calls);
  ADOPT_TABLE(view, &profile->call_values, &made->call_values);
  profile->flags = made->flags;
  view->outline = NULL; // These costs are those of single instructions.
}

void view_keep_time(View *view, TimeRange range) {
  const Profile all = view->profile;
  Clipper clipper = {view, &all, .range = range};
  clipper.is_sampled = arena_new(&clipper.arena, all.threads.count, sizeof(bool));
  clipper.is_traced = arena_new(&clipper.arena, all.threads.count, sizeof(bool));
  make_costs(&clipper);
  adopt_costs(view, &clipper.made);
  clip_lock_waits(view, &all, range);
  clip_screen_frames(view, &all, range);
  clip_tracks(&clipper);
  drop_timeless(&view->profile);
  warn_of_coarseness(&clipper);
  map_free(&clipper.stack_rows);
  map_free(&clipper.cost_rows);
  map_free(&clipper.call_rows);
  map_free(&clipper.traced_rows);
  VEC_FREE(&clipper.traced);
  arena_free(&clipper.arena);
}
