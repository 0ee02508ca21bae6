#include "analysis/findings/findings.h"

#include "analysis/findings/inquiry.h"
#include "model/qml.h"

#include <string.h>

// By so much two shares may exceed their loop's and still be of different costs.
static const double ROUNDING = 0.01;

static FunctionList find_hot_functions(const Inquiry *inquiry) {
  size_t function_count = inquiry->profile->functions.count, count = 0;
  FunctionId *hot = arena_new(inquiry->arena, function_count, sizeof *hot);
  for (FunctionId id = 1; id < function_count; id++)
    if (inquiry_share(inquiry, graph_inclusive(inquiry->graph, id)) >= FINDING_LEAST_SHARE)
      hot[count++] = id;
  return (FunctionList){hot, count};
}

// Whether most of a finding's share is the call from its location to another's function.
static bool leads_to(const Inquiry *inquiry, const Finding *caller, const Finding *callee) {
  const Profile *profile = inquiry->profile;
  FunctionId function = profile->locations.items[callee->place.location].function;
  BUCKET_EACH (row, &graph_index(inquiry->graph)->calls_to, function)
    if (profile->calls.items[*row].site == caller->place.location &&
        inquiry_call_weight(inquiry, *row) > caller->share / 2)
      return true;
  return false;
}

// They are on one line, or at both ends of a call, or in one loop that is too cheap to hold both.
static bool have_one_cause(const Inquiry *inquiry, const Candidate *first,
                           const Candidate *second) {
  const Finding *a = &first->finding, *b = &second->finding;
  if (first->rule->is_of_whole_run || second->rule->is_of_whole_run)
    return false;
  if (own_place_equal(&a->place, &b->place))
    return true;
  if (first->rule->is_of_any_profile || first->rule->is_of_kernel || second->rule->is_of_kernel ||
      first->rule->is_of_heap)
    return false;
  if (!strcmp(a->kind, b->kind) && (leads_to(inquiry, a, b) || leads_to(inquiry, b, a)))
    return true;
  const Loop *loop = loop_at(inquiry->loops, a->place.location);
  return loop && loop == loop_at(inquiry->loops, b->place.location) &&
         a->share + b->share > inquiry_share(inquiry, loop->inclusive) + ROUNDING;
}

static int compare_shares(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  if (a->finding.share != b->finding.share)
    return a->finding.share > b->finding.share ? -1 : 1;
  if (a->precedence != b->precedence)
    return a->precedence < b->precedence ? -1 : 1;
  LocationId first = a->finding.place.location, second = b->finding.place.location;
  return (first > second) - (first < second);
}

static int compare_precedence(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  if (a->precedence != b->precedence)
    return a->precedence < b->precedence ? -1 : 1;
  return compare_shares(left, right);
}

static void drop_repeats(Inquiry *inquiry) {
  InquiryState *state = inquiry->state;
  VEC_SORT(&state->candidates, compare_precedence);
  size_t kept = 0;
  VEC_EACH (candidate, &state->candidates) {
    bool is_told = false;
    for (size_t i = 0; i < kept && !is_told; i++)
      is_told = have_one_cause(inquiry, &state->candidates.items[i], candidate);
    if (!is_told)
      state->candidates.items[kept++] = *candidate;
  }
  state->candidates.count = kept;
}

Findings findings_find(Arena *arena, const Graph *graph, const Measure *measure) {
  Findings findings = {0};
  if (graph->unhidden)
    graph = graph->unhidden;
  InquiryState state = {.total = (double)measure_value(measure, graph->total)};
  // Negative costs are differences between runs, of which a share says nothing.
  for (EventId event = 0; event < graph->width; event++)
    if (graph->is_signed[event])
      return findings;
  if (state.total <= 0 && !graph->times.exist)
    return findings;
  state.own = own_places_new(arena, graph->profile);
  Inquiry inquiry = {.graph = graph,
                     .profile = graph->profile,
                     .measure = measure,
                     .loops = loop_finder_new(arena, graph),
                     .arena = arena,
                     .state = &state};
  bool is_of_heap = graph->profile->moments.count, is_of_qml = qml_is_profile(graph->profile);
  if (!graph->times.exist && !is_of_heap)
    inquiry.hot = find_hot_functions(&inquiry);
  for (; state.rule_index < RULE_COUNT; state.rule_index++) {
    const Rule *rule = RULES[state.rule_index];
    bool suits = rule->is_of_any_profile || (rule->is_of_time == graph->times.exist &&
                                             rule->is_of_heap == is_of_heap && !is_of_qml);
    if (suits && (state.own.is_users || rule->needs_no_source))
      rule->find(&inquiry);
  }

  drop_repeats(&inquiry);
  VEC_SORT(&state.candidates, compare_shares);
  VEC_EACH (candidate, &state.candidates)
    if (findings.count < MOST_FINDINGS)
      findings.items[findings.count++] = candidate->finding;
  VEC_FREE(&state.candidates);
  return findings;
}
