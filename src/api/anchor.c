#include "api/anchor.h"

#include "query/call_paths.h"

const Anchor *anchor_of_subject(const Query *query) {
  const Subject *subject = query->subject;
  Anchor *anchor = arena_new(query->arena, 1, sizeof *anchor);
  *anchor = subject->row.inlined
                ? call_paths_anchor(query->arena, &subject->scope, &subject->row)
                : flow_anchor(query->arena, lens_flow(query->lens), subject->row.function);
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
