#include "formats/qml/nesting.h"

typedef struct {
  int64_t start_ns, end_ns;
  StackPlace place;
  uint32_t cost;
  uint32_t outer_of_kind; // As for `innermost`.
  bool has_ended;         // It stays until the ranges within it have too.
} OpenRange;

typedef struct {
  ThreadId thread;
  int64_t now_ns;
  VEC(OpenRange) ranges;
  uint32_t innermost[RANGE_KIND_COUNT]; // The depth of the range that ends next, or 0.
} Lane;

typedef struct {
  QmlTrace *trace;
  QmlProfile *whole;
  Lane engine, loader;
  VEC(Record) compiling; // Held until it is known whose they are.
  size_t compiling_depth;
  VEC(StringId) properties; // By site.
  Map latest_bindings;      // From a property to the stack that last computed it.
  VEC(StackPlace) binding_places;
  bool has_overlaps;
  Error *error;
} Nester;

static bool spend_until(Nester *nester, Lane *lane, int64_t time_ns) {
  int64_t spent_ns = time_ns - lane->now_ns;
  lane->now_ns = time_ns;
  return !lane->ranges.count ||
         stack_rows_add(nester->whole->rows, lane->ranges.items[lane->ranges.count - 1].cost,
                        nester->whole->event, spent_ns, nester->error);
}

static void note_binding(Nester *nester, SiteId site, StackPlace place) {
  StringId property = nester->properties.items[site];
  uint32_t *index = map_slot(&nester->latest_bindings, (MapKey){property, 0});
  if (*index == MAP_ABSENT)
    *index = (uint32_t)VEC_PUSH(&nester->binding_places, place);
  nester->binding_places.items[*index] = place;
}

static bool begin_range(Nester *nester, Lane *lane, SiteId site) {
  QmlProfile *whole = nester->whole;
  RangeKind kind = whole->sites.all.items[site].kind;
  size_t depth = lane->ranges.count;
  OpenRange range = {lane->now_ns,
                     .place = depth ? lane->ranges.items[depth - 1].place : (StackPlace){0},
                     .outer_of_kind = lane->innermost[kind]};
  if (!stack_rows_enter(whole->rows, &range.place, qml_sites_locate(&whole->sites, site),
                        nester->error))
    return false;
  range.cost = stack_rows_cost(whole->rows, lane->thread, range.place);
  bool is_bindings_script =
      kind == RANGE_JAVASCRIPT && depth && lane->innermost[RANGE_BINDING] == depth;
  if (nester->trace->loops.count && !is_bindings_script)
    note_binding(nester, site, range.place);
  lane->innermost[kind] = (uint32_t)VEC_PUSH(&lane->ranges, range) + 1;
  return stack_rows_add_calls(whole->rows, range.cost, 1, nester->error);
}

static void close_innermost(Nester *nester, Lane *lane) {
  const OpenRange *range = &lane->ranges.items[--lane->ranges.count];
  timeline_add_span(&nester->whole->timeline,
                    (Span){range->start_ns, lane->now_ns - range->start_ns, lane->thread, SPAN_CALL,
                           range->place.stack});
  nester->has_overlaps |= range->has_ended && range->end_ns < lane->now_ns;
  if (lane == &nester->engine)
    qml_scene_add_call(&nester->trace->scene, range->start_ns, lane->now_ns);
}

// An end may lack its beginning, if the trace started within the range.
static void end_range(Nester *nester, Lane *lane, RangeKind kind) {
  if (!lane->innermost[kind])
    return;
  OpenRange *range = &lane->ranges.items[lane->innermost[kind] - 1];
  range->has_ended = true;
  range->end_ns = lane->now_ns;
  lane->innermost[kind] = range->outer_of_kind;
  while (lane->ranges.count && lane->ranges.items[lane->ranges.count - 1].has_ended)
    close_innermost(nester, lane);
}

static bool follow(Nester *nester, Lane *lane, Record mark) {
  if (!spend_until(nester, lane, mark.time_ns))
    return false;
  if (!(mark.name & MARK_END))
    return begin_range(nester, lane, mark.name);
  end_range(nester, lane, mark.name - MARK_END);
  return true;
}

static bool release_compiling(Nester *nester, Lane *lane) {
  if (lane == &nester->loader && nester->compiling.count)
    lane->thread =
        stack_rows_thread(nester->whole->rows, nester->trace->part, 1, STR("QML loader"));
  VEC_EACH (mark, &nester->compiling)
    if (!follow(nester, lane, *mark))
      return false;
  nester->compiling.count = nester->compiling_depth = 0;
  return true;
}

static bool follow_compiling(Nester *nester, Record mark) {
  if (nester->loader.ranges.count)
    return follow(nester, &nester->loader, mark);
  if (mark.name & MARK_END && !nester->compiling_depth)
    return true;
  VEC_PUSH(&nester->compiling, mark);
  nester->compiling_depth += mark.name & MARK_END ? -1 : 1;
  return nester->compiling_depth || release_compiling(nester, &nester->engine);
}

// Qt refuses to enter the binding again, and names only its property and object. That was computed
// last, or else another of that name was, which is then in the loop too.
static bool add_loop(Nester *nester, const LoopWarning *loop) {
  QmlProfile *whole = nester->whole;
  uint32_t index = map_get(&nester->latest_bindings, (MapKey){loop->property, 0});
  StackPlace place =
      index < nester->binding_places.count ? nester->binding_places.items[index] : (StackPlace){0};
  return (place.stack ||
          stack_rows_enter(whole->rows, &place, qml_sites_locate(&whole->sites, loop->site),
                           nester->error)) &&
         stack_rows_enter(whole->rows, &place, qml_sites_locate_loop(&whole->sites),
                          nester->error) &&
         stack_rows_add_calls(whole->rows,
                              stack_rows_cost(whole->rows, nester->engine.thread, place), 1,
                              nester->error);
}

static bool take_mark(Nester *nester, Record mark) {
  if (mark.name & MARK_LOOP)
    return add_loop(nester, &nester->trace->loops.items[mark.name - MARK_LOOP]);
  RangeKind kind =
      mark.name & MARK_END ? mark.name - MARK_END : nester->whole->sites.all.items[mark.name].kind;
  if (kind == RANGE_COMPILING)
    return follow_compiling(nester, mark);
  return release_compiling(nester, &nester->loader) && follow(nester, &nester->engine, mark);
}

static bool close_all(Nester *nester, Lane *lane, int64_t end_ns) {
  if (!spend_until(nester, lane, end_ns))
    return false;
  if (lane->ranges.count)
    profile_warn(nester->whole->profile, "the trace ends within a call, which is counted that far");
  while (lane->ranges.count)
    close_innermost(nester, lane);
  return true;
}

static bool nest(Nester *nester) {
  Records *marks = &nester->trace->marks;
  records_start(marks);
  Record mark = {0};
  while (records_take(marks, 0, &mark))
    if (!take_mark(nester, mark))
      return false;
  const Part *part = &nester->whole->profile->parts.items[nester->trace->part];
  if (nester->has_overlaps && !(part->flags & PART_IS_CUT_SHORT))
    profile_warn(nester->whole->profile,
                 "some calls overlap, as those of engines on several threads do; they are shown "
                 "within each other, and their shared time counts once");
  return records_check(marks, nester->error) && release_compiling(nester, &nester->engine) &&
         close_all(nester, &nester->engine, mark.time_ns) &&
         close_all(nester, &nester->loader, mark.time_ns);
}

bool qml_nesting_run(QmlTrace *trace, ThreadId thread, Error *error) {
  QmlProfile *whole = trace->whole;
  Nester nester = {trace, whole, .engine.thread = thread, .error = error};
  for (SiteId id = 0; trace->loops.count && id < whole->sites.all.count; id++)
    VEC_PUSH(&nester.properties,
             profile_intern(whole->profile, qml_sites_property(&whole->sites, id)));
  bool is_nested = nest(&nester);
  VEC_FREE(&nester.engine.ranges);
  VEC_FREE(&nester.loader.ranges);
  VEC_FREE(&nester.compiling);
  VEC_FREE(&nester.properties);
  VEC_FREE(&nester.binding_places);
  map_free(&nester.latest_bindings);
  return is_nested;
}
