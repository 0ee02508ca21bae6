#include "query/loop_rows.h"

#include "analysis/flow.h"
#include "analysis/own_code.h"

#include <string.h>

enum { TENTHS = 10, PERCENT = 100 };

typedef VEC(Row) Rows;

// A loop in a function that is all the library's stays where it is.
static Frame own_frame(const Profile *profile, Frame place) {
  Frame frame = place;
  while (own_code_is_system_path(profile_string(profile, frame.file)))
    if (!frame_step_out(profile, &frame))
      return place;
  return frame;
}

static Row row_of_loop(const Graph *graph, const Loop *loop, LoopFacts *facts) {
  Frame own = loop->place.inlined ? own_frame(graph->profile, loop->place) : loop->place;
  Row host = row_of_function(graph, loop->function);
  *facts = (LoopFacts){loop, loop->first_line, loop->last_line, .host = host.name};
  if (own.inlined != loop->place.inlined) {
    facts->origin = row_of_frame(graph, loop->function, loop->place);
    facts->first_line = facts->last_line = own.line;
  }
  Row row = row_of_frame(graph, loop->function, own);
  row.object = host.object;
  row.calls = CALLS_UNKNOWN;
  row.recursive_calls = 0;
  row.self = loop->self;
  row.inclusive = loop->inclusive;
  row.estimates = loop->estimates;
  row.loop = facts;
  return row;
}

static RowList keep(Arena *arena, const Rows *rows) {
  RowList list = {arena_new(arena, rows->count, sizeof(Row)), rows->count};
  if (rows->count)
    memcpy(list.items, rows->items, rows->count * sizeof(Row));
  return list;
}

typedef VEC(const Loop *) LoopList;

static RowList rows_of_loops(Arena *arena, const Graph *graph, const LoopList *loops) {
  RowList rows = {arena_new(arena, loops->count, sizeof(Row)), 0};
  LoopFacts *facts = arena_new(arena, loops->count, sizeof *facts);
  VEC_EACH (loop, loops)
    rows.items[rows.count++] = row_of_loop(graph, *loop, facts++);
  return rows;
}

RowList loop_rows(Arena *arena, LoopFinder *finder, const Graph *graph) {
  AUTO_VEC LoopList loops = {0};
  for (FunctionId function = 0; function < graph->profile->functions.count; function++)
    VEC_EACH (loop, loops_of(finder, function))
      VEC_PUSH(&loops, loop);
  return rows_of_loops(arena, graph, &loops);
}

// Then no loop costs more than its function.
static bool only_adds_up(const Graph *graph, const Measure *measure) {
  bool adds = !measure_is_ratio(measure);
  for (const Term *term = measure->sum.terms; term < measure->sum.terms + measure->sum.count;
       term++)
    adds &= term->factor >= 0 && !graph->is_signed[term->event];
  return adds;
}

RowList loop_rows_costliest(Arena *arena, LoopFinder *finder, const Graph *graph,
                            Costliest wanted) {
  enum { STEP = 4 };
  const Measure *measure = wanted.measure;
  if (!only_adds_up(graph, measure))
    return (RowList){0};
  const int64_t *costs = wanted.is_inclusive ? graph->inclusive : graph->self;
  AUTO_VEC LoopList loops = {0};
  for (int64_t least = measure_value(measure, graph->total) / STEP; least > 0; least /= STEP) {
    loops.count = 0;
    for (FunctionId function = 0; function < graph->profile->functions.count; function++)
      if (measure_value(measure, costs + function * graph->width) >= least)
        VEC_EACH (loop, loops_of(finder, function))
          if (measure_value(measure, wanted.is_inclusive ? loop->inclusive : loop->self) >= least)
            VEC_PUSH(&loops, loop);
    if (loops.count > wanted.more_than)
      return rows_of_loops(arena, graph, &loops);
  }
  return (RowList){0};
}

Page loop_rows_page(Arena *arena, const Graph *graph, const Paging *paging) {
  LoopFinder *finder = loop_finder_new(arena, graph);
  if (paging->sort <= SORT_INCLUSIVE && !paging->is_reversed && paging->top &&
      paging->top != SIZE_MAX) {
    Measure of_event = measure_of_event(arena, graph->profile, paging->event);
    Costliest wanted = {paging->measure ?: &of_event, paging->sort == SORT_INCLUSIVE, paging->top};
    Page page = rows_page(arena, graph, loop_rows_costliest(arena, finder, graph, wanted), paging);
    if (page.rows.count == paging->top && page.left_out)
      return (Page){.rows = page.rows, .left_out = LOOPS_UNCOUNTED};
  }
  return rows_page(arena, graph, loop_rows(arena, finder, graph), paging);
}

static bool place_in_scope(const Scope *scope, const Loop *loop, Placement *placement) {
  Location location = {.function = loop->function,
                       .file = loop->place.file,
                       .line = loop->place.line,
                       .inlined = loop->place.inlined};
  return scope_place(scope, &location, placement);
}

RowList loop_rows_of_scope(Arena *arena, LoopFinder *finder, const Scope *scope) {
  AUTO_VEC Rows rows = {0};
  for (size_t i = 0; i < scope->hosts.count; i++)
    VEC_EACH (loop, loops_of(finder, scope->hosts.items[i])) {
      Placement placement, outer;
      if (!place_in_scope(scope, loop, &placement))
        continue;
      LoopFacts *facts = arena_new(arena, 1, sizeof *facts);
      VEC_PUSH(&rows, row_of_loop(scope->graph, loop, facts));
      facts->span_file = placement.frame.file;
      facts->span_first = placement.child ? placement.frame.line : loop->first_line;
      facts->span_last = placement.child ? placement.frame.line : loop->last_line;
      for (const Loop *parent = loop->parent; parent; parent = parent->parent)
        facts->level += place_in_scope(scope, parent, &outer);
    }
  return keep(arena, &rows);
}

bool loop_rows_check(const Profile *profile, Error *error) {
  return loops_are_recorded(profile) ||
         error_set(error, "it has no jumps, so its loops cannot be found; record with 'quern "
                          "count', or give Callgrind --collect-jumps=yes --dump-instr=yes");
}

void loop_rows_warn(View *view) {
  const Profile *profile = &view->profile;
  if (profile->jumps.count && !profile->locations.items[profile->jumps.items->from].address)
    view_warn(view, "the profile has no addresses, so its loops are estimated from lines, counts "
                    "and all; Callgrind records them with --dump-instr=yes");
}

int64_t loop_trip_tenths(const Loop *loop) {
  return loop->entries > 0 ? flow_scale(loop->iterations, TENTHS, loop->entries) : -1;
}

int64_t loop_vector_tenths(const Loop *loop) {
  int64_t all = 0, vector = 0;
  for (InstructionClass class = 0; class < INSTRUCTION_CLASS_COUNT; class ++) {
    all = value_sum(all, loop->classes[class]);
    vector = value_sum(vector, instruction_is_vector(class) ? loop->classes[class] : 0);
  }
  return all > 0 && !loop->classes[INSTRUCTION_UNKNOWN]
             ? flow_scale(vector, (int64_t)TENTHS * PERCENT, all)
             : -1;
}
