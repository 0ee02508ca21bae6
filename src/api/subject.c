#include "api/subject.h"

#include "analysis/heap_sites.h"
#include <stdio.h>

SubjectKey subject_key(const Row *row) {
  SubjectKey key;
  snprintf(key.text, sizeof key.text, "%c%u", row->inlined ? 'i' : 'f',
           row->inlined ? row->inlined : row->function);
  return key;
}

static bool parse_key(const Graph *graph, const char *key, Row *row) {
  size_t id;
  if (!*key || !arguments_parse_count(key + 1, &id))
    return false;
  if (*key == 'f' && id < graph->profile->functions.count)
    *row = row_of_function(graph, (FunctionId)id);
  else if (*key == 'i' && id && id < graph->profile->inlines.count)
    *row = row_of_inline(graph, (InlineId)id);
  else
    return false;
  return true;
}

// A heap's self costs lie mostly in the libraries that allocate for the user's lines.
static FunctionId find_costliest_host(const Graph *graph, const Measure *measure) {
  const HeapSites *sites = graph_heap_sites(graph);
  FunctionId best = FUNCTION_UNKNOWN;
  int64_t best_cost = 0;
  for (const HeapSite *site = sites->items; site < sites->items + sites->count; site++) {
    int64_t cost = measure_value(measure, site->values);
    if (site->is_own && cost > best_cost && graph_has(graph, site->host)) {
      best = site->host;
      best_cost = cost;
    }
  }
  return best;
}

SubjectKey subject_default(Lens *lens, const Measure *measure, bool is_change) {
  const Graph *graph = &lens->graph;
  FunctionId host = is_change ? FUNCTION_UNKNOWN : find_costliest_host(graph, measure);
  if (host != FUNCTION_UNKNOWN)
    return subject_key(&(Row){.function = host});
  const bool *own = lens_own_functions(lens);
  Row best = {0};
  int64_t best_cost = INT64_MIN;
  bool best_is_own = false;
  for (FunctionId id = 0; id < graph->profile->functions.count; id++) {
    int64_t cost = measure_value(measure, graph_self(graph, id));
    cost = is_change ? value_max(cost, value_difference(0, cost)) : cost;
    bool is_own = id != FUNCTION_UNKNOWN && own[id] && cost > 0;
    if (profile_is_state(graph->profile, id)) // It has no code to show.
      cost = INT64_MIN + 1;
    if (graph_has(graph, id) && (is_own == best_is_own ? cost > best_cost : is_own)) {
      best.function = id;
      best_cost = cost;
      best_is_own = is_own;
    }
  }
  return subject_key(&best);
}

bool subject_find(const Graph *graph, const char *key, Subject *subject) {
  Row row;
  if (!parse_key(graph, key, &row))
    return false;
  *subject = (Subject){.row = row};
  if (row.inlined) {
    subject->scope = scope_of_inline(&subject->arena, graph, row.inlined);
    scope_measure(&subject->arena, &subject->scope, &subject->row);
  } else {
    subject->scope = scope_of_function(&subject->arena, graph, row.function);
  }
  return true;
}

bool subject_holds(const Subject *subject, const Row *row) {
  return row->names_function && (row->inlined ? subject->scope.inlines[row->inlined]
                                              : subject->scope.functions[row->function]);
}

RowList subject_loops(Subject *subject, Lens *lens) {
  if (!subject->loops.items)
    subject->loops = loop_rows_of_scope(&subject->arena, lens_loops(lens), &subject->scope);
  return subject->loops;
}
