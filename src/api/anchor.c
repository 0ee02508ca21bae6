#include "api/anchor.h"

#include "base/map.h"
#include "query/relatives.h"

const Flow *anchor_flow(const Query *query) {
  Lens *lens = query->lens;
  if (!lens->flow)
    lens->flow = flow_new(&lens->arena, query->graph);
  return lens->flow;
}

// The rows of one function's several lines become one link.
static Links links_of_rows(const Query *query, RowList rows) {
  const bool *holds = query->subject->scope.functions;
  Links links = {arena_new(query->arena, rows.count, sizeof(Link)), 0};
  size_t width = query->graph->width;
  int64_t *costs = values_new(query->arena, rows.count, width);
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

// Here code that was inlined into the selection counts as its own, as it does for a function.
static const int64_t *find_uncalled_cost(const Query *query, Links callees) {
  const Row *row = &query->subject->row;
  int64_t *self = values_new(query->arena, 1, query->graph->width);
  values_add(self, row->inclusive, query->graph->width);
  VEC_EACH (link, &callees)
    values_subtract(self, link->cost, query->graph->width);
  for (EventId event = 0; event < query->graph->width; event++)
    if (!query->graph->is_signed[event])
      self[event] = value_max(self[event], row->self[event]);
  return self;
}

const Anchor *anchor_of_subject(const Query *query, const Flow *flow) {
  const Subject *subject = query->subject;
  Anchor *anchor = arena_new(query->arena, 1, sizeof *anchor);
  if (!subject->row.inlined) {
    *anchor = flow_anchor(query->arena, flow, subject->row.function);
    return anchor;
  }
  Links callees = links_of_rows(query, relatives_callees(query->arena, &subject->scope));
  *anchor = (Anchor){
      .function = NO_FUNCTION,
      .holds = subject->scope.functions,
      .hosts = subject->scope.hosts,
      .self = find_uncalled_cost(query, callees),
      .inclusive = subject->row.inclusive,
      .estimates = subject->row.estimates,
      .links = {callees, links_of_rows(query, relatives_callers(query->arena, &subject->scope))},
  };
  return anchor;
}

Row anchor_row(const Query *query, const Reached *reached) {
  Row row = row_of_function(query->graph, reached->function);
  bool has_calls = reached->has_calls && row.calls != CALLS_UNKNOWN;
  row.self = reached->self;
  row.inclusive = reached->inclusive;
  row.estimates = reached->estimates;
  row.calls = has_calls ? reached->calls : CALLS_UNKNOWN;
  row.recursive_calls = has_calls ? reached->recursive_calls : 0;
  return row;
}
