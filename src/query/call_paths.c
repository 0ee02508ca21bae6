#include "query/call_paths.h"

#include "base/map.h"
#include "query/relatives.h"

// The rows of one function's several lines become one link.
static Links links_of_rows(Arena *arena, const Scope *scope, RowList rows) {
  const bool *holds = scope->functions;
  Links links = {arena_new(arena, rows.count, sizeof(Link)), 0};
  size_t width = scope->graph->width;
  int64_t *costs = values_new(arena, rows.count, width);
  AUTO_MAP Map places = {0};
  for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
    if (!row->names_function || row->inlined || holds[row->function])
      continue;
    uint32_t *place = map_slot(&places, (MapKey){row->function, 0});
    if (*place == MAP_ABSENT)
      *place = (uint32_t)links.count++;
    Link *link = &links.items[*place];
    link->other = row->function;
    link->cost = link->folded = costs + *place * width;
    values_add(costs + *place * width, row->inclusive, width);
    link->calls += value_max(0, row->calls);
    link->recursive_calls += row->recursive_calls;
    link->flags |= (row->estimates & ESTIMATE_INCLUSIVE ? CALL_IS_ESTIMATE : 0) |
                   (row->recursive_calls ? CALL_REENTERS : 0);
  }
  return links;
}

// Here code that was inlined into the scope counts as its own, as it does for a function.
static const int64_t *find_uncalled_cost(Arena *arena, const Graph *graph, const Row *row,
                                         Links callees) {
  int64_t *self = values_new(arena, 1, graph->width);
  values_add(self, row->inclusive, graph->width);
  VEC_EACH (link, &callees)
    values_subtract(self, link->cost, graph->width);
  for (EventId event = 0; event < graph->width; event++)
    if (!graph->is_signed[event])
      self[event] = value_max(self[event], row->self[event]);
  return self;
}

Anchor call_paths_anchor(Arena *arena, const Scope *scope, const Row *row) {
  Links callees = links_of_rows(arena, scope, relatives_callees(arena, scope));
  return (Anchor){
      .function = NO_FUNCTION,
      .holds = scope->functions,
      .holds_inlines = scope->inlines,
      .hosts = scope->hosts,
      .self = find_uncalled_cost(arena, scope->graph, row, callees),
      .inclusive = row->inclusive,
      .estimates = row->estimates,
      .links = {callees, links_of_rows(arena, scope, relatives_callers(arena, scope))},
  };
}

static Row identify(Arena *arena, const Graph *graph, const TreeNode *node, const Row *root) {
  InlineId inlined = inline_of_function(graph->profile, node->function);
  if (inlined)
    return row_of_inline(graph, inlined);
  if (node->function < MERGED_FUNCTION)
    return row_of_function(graph, node->function);
  if (!node->depth && root)
    return *root;
  Str name = node->depth ? MERGED_NAME : STR("all");
  if (node->remainder)
    name = str_format(arena, "%u more", node->remainder);
  return (Row){.name = name, .full_name = name};
}

Row call_paths_row(Arena *arena, const Graph *graph, const TreeNode *node, const Row *root) {
  Row row = identify(arena, graph, node, root);
  row.inclusive = node->cost;
  row.self = node->own;
  row.estimates =
      (node->is_estimate ? ESTIMATE_INCLUSIVE : 0) | (node->own_is_estimate ? ESTIMATE_SELF : 0);
  bool has_calls = node->calls >= 0 && node->function != MERGED_FUNCTION && !row.inlined;
  row.calls = has_calls ? node->calls : CALLS_UNKNOWN;
  row.recursive_calls = 0;
  return row;
}

const int64_t *call_paths_elsewhere(Arena *arena, const Graph *graph, const TreeNode *root) {
  int64_t *cost = values_new(arena, 1, graph->width);
  if (root->function == NO_FUNCTION || graph->estimates[root->function] & ESTIMATE_INCLUSIVE)
    return cost;
  for (EventId event = 0; event < graph->width; event++)
    cost[event] = value_max(
        0, value_difference(graph_inclusive(graph, root->function)[event], root->cost[event]));
  return cost;
}
