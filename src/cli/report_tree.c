#include "cli/report_tree.h"

#include "base/decimal.h"

#include <string.h>

// Beyond these, the smallest are left out. A graph has far more paths than ever ran, and a
// bottom-up tree has a node for each frame of each stack.
enum { MOST_ESTIMATED_NODES = 100000, MOST_BOTTOM_UP_NODES = 1000000, PERCENT = 100 };

// The scope's functions without their inlined copies, which stacks do not tell from their hosts.
static void keep_symbols(Reading *reading, Scope *scope, const char *name) {
  size_t count = scope->graph->profile->inlines.count;
  if (memchr(scope->inlines, true, count))
    view_warn(&reading->view, "the tree leaves out the copies of %s that were inlined", name);
  memset(scope->inlines, false, count);
}

static const Row *describe_root(Arena *arena, const Scope *scope, const char *name) {
  RowList rows = scope_rows(arena, scope);
  if (rows.count == 1)
    return rows.items;
  Row *row = arena_new(arena, 1, sizeof *row);
  *row = (Row){.name = str_from(name), .full_name = str_from(name), .names_function = true};
  return row;
}

static const Anchor *find_anchor(Arena *arena, const Flow *flow, const Scope *scope, Row row) {
  Anchor *anchor = arena_new(arena, 1, sizeof *anchor);
  bool is_one_symbol = row.function && !row.inlined;
  if (!flow) {
    *anchor = (Anchor){is_one_symbol ? row.function : NO_FUNCTION, .holds = scope->functions,
                       .holds_inlines = scope->inlines};
  } else if (is_one_symbol) {
    *anchor = flow_anchor(arena, flow, row.function);
  } else {
    scope_measure(arena, scope, &row);
    *anchor = call_paths_anchor(arena, scope, &row);
  }
  return anchor;
}

static size_t limit_nodes(TreeChoice choice, const Graph *graph, bool is_exact) {
  size_t most = MOST_ESTIMATED_NODES + graph->profile->functions.count;
  if (is_exact)
    most = choice.direction == TO_CALLERS ? MOST_BOTTOM_UP_NODES : SIZE_MAX;
  return choice.top < most ? choice.top : most;
}

static size_t count_whole_nodes(const CallTree *tree) {
  size_t count = 0;
  for (size_t i = 0; i < tree->count; i++)
    count += !tree->nodes[i].remainder;
  return count;
}

static void warn_of_estimate(Reading *reading, const char *root) {
  if (profile_has_stacks(reading->profile))
    view_warn(&reading->view,
              "%s was inlined, and stacks hold only real calls, so its paths are estimated from "
              "the call graph",
              root);
  else
    reading_warn_of_no_stacks(reading);
}

bool report_tree_find(Reading *reading, const Graph *graph, TreeChoice choice, CallPaths *paths,
                      Error *error) {
  Arena *arena = &reading->arena;
  const Profile *profile = graph->profile;
  Scope scope;
  if (choice.root && !scope_find(arena, graph, str_from(choice.root), &scope, error))
    return false;
  bool is_whole = whole_stacks_exist(profile);
  bool is_exact =
      profile_has_stacks(profile) &&
      (!choice.root || is_whole || memchr(scope.functions, true, profile->functions.count));
  const Flow *flow = is_exact ? NULL : flow_new(arena, graph);
  Measure measure = measure_of_event(arena, profile, reading->event);
  TreeRequest request = {.direction = choice.direction,
                         .measure = &measure,
                         .least_share = choice.threshold / PERCENT,
                         .most_depth = SIZE_MAX,
                         .most_nodes = limit_nodes(choice, graph, is_exact),
                         .accounts_for_all = true};
  *paths = (CallPaths){.direction = choice.direction};
  if (choice.root) {
    if (is_exact && !is_whole)
      keep_symbols(reading, &scope, choice.root);
    paths->root = describe_root(arena, &scope, choice.root);
    request.root = find_anchor(arena, flow, &scope, *paths->root);
  }
  if (is_exact) {
    const Paths *stacks = paths_new(arena, profile);
    paths->tree = call_tree_exact(arena, stacks, &request);
    paths->merged = stacks->merged;
  } else {
    paths->tree = call_tree_estimate(arena, flow, &request);
    warn_of_estimate(reading, choice.root);
    if (!choice.root)
      reading_warn_of_folding(reading, flow);
  }
  if (request.most_nodes < choice.top && count_whole_nodes(&paths->tree) > request.most_nodes)
    view_warn(&reading->view,
              "the tree stops at its limit of %s rows; the rest are under \"N more\"",
              decimal_grouped((int64_t)request.most_nodes, 0).text);
  return true;
}
