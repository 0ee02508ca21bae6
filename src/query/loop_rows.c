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

// Of the functions for which `costs`, by function and event, has at least `least`.
static RowList rows_of_functions(Arena *arena, LoopFinder *finder, const Graph *graph,
                                 const int64_t *costs, int64_t least) {
  AUTO_VEC VEC(const Loop *) loops = {0};
  for (FunctionId function = 0; function < graph->profile->functions.count; function++)
    if (costs[function * graph->width] >= least)
      VEC_EACH (loop, loops_of(finder, function))
        VEC_PUSH(&loops, loop);
  RowList rows = {arena_new(arena, loops.count, sizeof(Row)), 0};
  LoopFacts *facts = arena_new(arena, loops.count, sizeof *facts);
  VEC_EACH (loop, &loops)
    rows.items[rows.count++] = row_of_loop(graph, *loop, facts++);
  return rows;
}

RowList loop_rows(Arena *arena, const Graph *graph) {
  return rows_of_functions(arena, loop_finder_new(arena, graph), graph, graph->self, INT64_MIN);
}

// No loop costs more than its function. So the bar is lowered until the page is full above it.
Page loop_rows_page(Arena *arena, const Graph *graph, const Paging *paging) {
  enum { STEP = 8, SMALLEST_PART = 1 << 16 };
  EventId event = paging->event;
  LoopFinder *finder = loop_finder_new(arena, graph);
  const int64_t *costs = (paging->sort == SORT_SELF ? graph->self : graph->inclusive) + event;
  bool can_spare = paging->sort <= SORT_INCLUSIVE && !paging->is_reversed && paging->top &&
                   paging->top != SIZE_MAX && !graph->is_signed[event];
  for (int64_t part = STEP; can_spare && part < SMALLEST_PART; part *= STEP) {
    int64_t least = graph->total[event] / part;
    Page page =
        rows_page(arena, graph, rows_of_functions(arena, finder, graph, costs, least), paging);
    const Row *last = page.rows.count == paging->top ? &page.rows.items[paging->top - 1] : NULL;
    if (last && page.left_out &&
        (paging->sort == SORT_SELF ? last->self : last->inclusive)[event] >= least)
      return (Page){.rows = page.rows, .left_out = LOOPS_UNCOUNTED};
  }
  return rows_page(arena, graph, rows_of_functions(arena, finder, graph, costs, INT64_MIN), paging);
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
