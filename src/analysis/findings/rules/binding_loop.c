// A binding that depends on itself. Qt says so as it breaks the loop. A trace without Qt's messages
// shows only bindings that set each other off, or one that runs within itself.
#include "analysis/findings/bindings.h"
#include "model/qml.h"

static const char CHAIN_REMEDY[] =
    "If it is a loop, have one of its properties follow from something else. If each object "
    "depends on its neighbour, use a positioner, or compute from the object's index.";

static bool report_warned(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  double *counts = arena_new(inquiry->arena, profile->locations.count, sizeof *counts), total = 0;
  VEC_EACH (call, &profile->calls)
    if (str_equal(profile_string(profile, profile->functions.items[call->callee].name),
                  STR(QML_LOOP_FUNCTION))) {
      counts[call->site] += (double)call->count;
      total += (double)call->count;
    }
  for (LocationId id = 1; id < profile->locations.count; id++)
    if (counts[id] > 0)
      inquiry_report(
          inquiry,
          (Suspicion){
              id, counts[id] / total, .whole = "binding loops",
              .evidence = str_format(
                  inquiry->arena,
                  "Qt finds %s that computing this property changes what it depends on. "
                  "It breaks off there, so the value may be stale.",
                  counts[id] > 1 ? inquiry_plural(inquiry, (size_t)counts[id], "time") : "once")});
  return total > 0;
}

// Qt never enters a binding again, so a loop shows as bindings that each set off the other at
// times.
static void report_cycles(Inquiry *inquiry, const bool *bindings, double total) {
  const Graph *graph = inquiry->graph;
  const Digraph *links = &graph_index(graph)->links;
  const LocationId *locations = bindings_locate(inquiry);
  struct {
    FunctionId first;
    size_t size;
    double calls;
  } *cycles = arena_new(inquiry->arena, links->component_count, sizeof *cycles);
  for (FunctionId id = (FunctionId)graph->profile->functions.count; id--;)
    if (bindings[id] && !graph->recursive_calls[id]) {
      cycles[links->components[id]].first = id;
      cycles[links->components[id]].size++;
      cycles[links->components[id]].calls += (double)graph->calls[id];
    }
  for (size_t i = 0; i < links->component_count; i++)
    if (cycles[i].size > 1 && total > 0)
      inquiry_report(inquiry, (Suspicion){locations[cycles[i].first], cycles[i].calls / total,
                                          .evidence = str_format(
                                              inquiry->arena,
                                              "It is one of %zu bindings that set each other off.",
                                              cycles[i].size),
                                          .whole = "evaluations of bindings"});
}

static void report_nested(Inquiry *inquiry) {
  const Graph *graph = inquiry->graph;
  const bool *bindings = bindings_mark(inquiry);
  const LocationId *locations = bindings_locate(inquiry);
  double total = 0;
  for (FunctionId id = 0; id < graph->profile->functions.count; id++)
    total += bindings[id] ? (double)graph->calls[id] : 0;
  report_cycles(inquiry, bindings, total);
  for (FunctionId id = 0; id < graph->profile->functions.count; id++) {
    double nested = (double)graph->recursive_calls[id];
    if (!bindings[id] || nested <= 0)
      continue;
    Str evidence = str_format(inquiry->arena,
                              "Of its %s evaluations, %s within another of its own: in a loop, or "
                              "along a chain of objects.",
                              inquiry_count(inquiry, (double)graph->calls[id]),
                              str_format(inquiry->arena, "%s %s", inquiry_count(inquiry, nested),
                                         nested > 1 ? "are" : "is")
                                  .data);
    inquiry_report(inquiry,
                   (Suspicion){locations[id], nested / total, .evidence = evidence,
                               .remedy = CHAIN_REMEDY, .whole = "evaluations of bindings"});
  }
}

static void find(Inquiry *inquiry) {
  if (qml_is_profile(inquiry->profile) && !report_warned(inquiry))
    report_nested(inquiry);
}

const Rule BINDING_LOOP_RULE = {
    .kind = "binding-loop",
    .title = "Binding loop",
    .remedy = "Have one of the properties in the loop follow from something else, such as an "
              "implicit size, or set it once in a handler.",
    .is_of_any_profile = true,
    .find = find,
};
