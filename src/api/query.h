// One request as a route sees it, with the arguments that all routes share already applied.
#pragma once
#include "api/session.h"
#include "api/subject.h"
#include "base/json.h"
#include "query/formula.h"

enum { MOST_SHOWN = 2 };

typedef struct {
  const Arguments *arguments;
  const Host *host;
  Lens *lens;
  Lens *whole_profile; // The lens with nothing chosen or hidden.
  const Graph *graph;  // That of `lens`.
  Measures measures;   // The events, the derived ones, and then those that formulas define.
  size_t first_formula;
  const Measure *usual; // It is shown unless another is asked for.
  // The first sizes and ranks things, and is never a ratio. The second is shown beside it.
  const Measure *shown[MOST_SHOWN];
  size_t shown_count;
  // Both are the first, but in a comparison its change, and its two sides added up.
  const Measure *ranking, *sizing;
  Subject *subject;
  const int64_t *whole; // By event: what percentages are of.

  Json *json; // Within the answer's object.
  Arena *arena;
  Error *error;
} Query;

// On failure, what a route has written is thrown away.
typedef bool Route(Query *query);

static inline int64_t query_cost(const Query *query, const int64_t *values) {
  return measure_value(query->ranking, values);
}
