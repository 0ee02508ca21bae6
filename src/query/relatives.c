#include "query/relatives.h"

#include "query/call_rows.h"
#include "query/grouper.h"

typedef struct {
  Grouper grouper;
  const Scope *scope;
} Context;

static RowList measure_inlined(Arena *arena, const Scope *scope, Classify *classify) {
  Context context = {.grouper = {.graph = scope->graph, .within = scope->hosts}, .scope = scope};
  RowList rows = grouper_measure(arena, &context.grouper, classify, &context, COUNT_NO_CALLS);
  grouper_free(&context.grouper);
  return rows;
}

static MapKey calling_line_key(const Profile *profile, const Location *site) {
  Frame frame = frame_outermost(profile, site);
  return (MapKey){site->function, map_pack(frame.file, frame.line)};
}

static Row calling_line_row(const Graph *graph, const Location *site) {
  return row_of_frame(graph, site->function, frame_outermost(graph->profile, site));
}

static void classify_by_host(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  const Graph *graph = context->scope->graph;
  Placement placement;
  if (!scope_place(context->scope, location, &placement) || !placement.frame.inlined)
    return;
  Row *row = grouper_add(&context->grouper, calling_line_key(graph->profile, location), groups);
  if (row)
    *row = calling_line_row(graph, location);
}

RowList relatives_callers(Arena *arena, const Scope *scope) {
  const Graph *graph = scope->graph;
  const Profile *profile = graph->profile;
  CallRows rows = {.graph = graph};
  EACH_ROW_OF (row, &graph_index(graph)->calls_to, scope->hosts) {
    const Call *call = &profile->calls.items[*row];
    if (!scope->functions[call->callee])
      continue;
    const Location *site = &profile->locations.items[call->site];
    MapKey key = {UINT64_MAX, 0};
    Row first = {.name = STR("(start of a thread)"), .full_name = STR("(start of a thread)")};
    if (!call_is_root(profile, call)) {
      key = calling_line_key(profile, site);
      first = calling_line_row(graph, site);
    }
    call_rows_add(arena, &rows, key, first, *row);
  }
  return call_rows_finish(arena, &rows, measure_inlined(arena, scope, classify_by_host));
}

static void classify_by_child(void *data, const Location *location, GroupIds *groups) {
  Context *context = data;
  Placement placement;
  if (scope_place(context->scope, location, &placement) && placement.child)
    grouper_add_inlined(&context->grouper, placement.child, groups);
}

RowList relatives_callees(Arena *arena, const Scope *scope) {
  const Graph *graph = scope->graph;
  const Profile *profile = graph->profile;
  CallRows rows = {.graph = graph};
  EACH_ROW_OF (row, &graph_index(graph)->links.edges_from, scope->hosts) {
    const Call *call = &profile->calls.items[*row];
    Placement placement;
    if (scope_place(scope, &profile->locations.items[call->site], &placement))
      call_rows_add(arena, &rows, (MapKey){call->callee, 0}, row_of_function(graph, call->callee),
                    *row);
  }
  return call_rows_finish(arena, &rows, measure_inlined(arena, scope, classify_by_child));
}
