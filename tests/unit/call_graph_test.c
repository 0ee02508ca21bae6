// Random runs are played on a real stack, which gives the true figures. The analysis sees only
// the graph of each run: whatever it does not mark as an estimate must be the truth.
#include "analysis/groups.h"

#include <glib.h>

enum { FUNCTIONS = 9, LINES = 3, GROUPS = 70, DEEPEST = 12, STEPS = 150, RUNS = 1500, THREADS = 2 };
enum { LOCATIONS = 1 + FUNCTIONS * LINES };

typedef enum { AS_RECORDED, AS_IMPORTED } Shape;

typedef struct {
  FunctionId function;
  LocationId at;
  size_t call_row;
  bool carries_cost;
} StackFrame;

typedef struct {
  GRand *random;
  Shape shape;
  Profile *profile;
  bool may_call[LOCATIONS][FUNCTIONS + 1];
  bool in_group[GROUPS][LOCATIONS];
  bool hidden[FUNCTIONS + 1];
  StackFrame stack[DEEPEST];
  size_t depth;

  // The truth.
  int64_t total, self[FUNCTIONS + 1], inclusive[FUNCTIONS + 1], calls[FUNCTIONS + 1];
  int64_t group_inclusive[GROUPS];
  int64_t visible_self[LOCATIONS];
} Run;

static uint32_t below(Run *run, uint32_t limit) {
  return (uint32_t)g_rand_int_range(run->random, 0, (gint32)limit);
}

static LocationId location_of(FunctionId function, uint32_t line) {
  return 1 + (function - 1) * LINES + line;
}

static FunctionId function_of(LocationId location) {
  return 1 + (location - 1) / LINES;
}

// Function 1 is the root. Half of the groups are made of whole functions.
static void invent_program(Run *run) {
  Profile *profile = run->profile;
  VEC_PUSH(&profile->events, (Event){.name = profile_intern(profile, STR("Ir"))});
  VEC_RESIZE(&profile->parts, 1);
  VEC_RESIZE(&profile->threads, THREADS);
  VEC_RESIZE(&profile->functions, FUNCTIONS + 1);
  profile->flags = run->shape == AS_RECORDED ? PROFILE_HAS_EXACT_INCLUSIVE : 0;
  uint32_t back_call_percent = below(run, 3) * 5;
  for (LocationId at = 1; at < LOCATIONS; at++) {
    VEC_PUSH(&profile->locations, (Location){.function = function_of(at), .line = at});
    for (FunctionId callee = 2; callee <= FUNCTIONS; callee++)
      run->may_call[at][callee] =
          below(run, 100) < (callee > function_of(at) ? 20 : back_call_percent);
    run->hidden[function_of(at)] = at > LINES && below(run, 5) < 2;
  }
  for (GroupId group = 0; group < GROUPS; group++)
    for (LocationId at = 1; at < LOCATIONS; at++)
      run->in_group[group][at] = group % 2 && (at - 1) % LINES
                                     ? run->in_group[group][at - 1]
                                     : below(run, group % 3 ? 4 : 14) == 0;
}

static bool is_on_stack(const Run *run, FunctionId function) {
  for (size_t i = 0; i < run->depth; i++)
    if (run->stack[i].function == function)
      return true;
  return false;
}

static void enter(Run *run, ThreadId thread, LocationId site, FunctionId callee) {
  bool is_recursive = is_on_stack(run, callee), is_recorded = run->shape == AS_RECORDED;
  StackFrame frame = {.function = callee, .call_row = run->profile->calls.count};
  if (site || is_recorded) {
    Call call = {site != 0, is_recursive && is_recorded, thread, site, callee};
    profile_add_call(run->profile, call);
    frame.carries_cost = !(is_recursive && is_recorded);
  }
  run->calls[callee] += site != 0;
  run->stack[run->depth++] = frame;
}

static void spend(Run *run, ThreadId thread, int64_t cost) {
  const StackFrame *top = &run->stack[run->depth - 1], *visible = top;
  *profile_add_cost(run->profile, (Cost){thread, top->at}) = cost;
  for (size_t i = 0; i < run->depth; i++)
    if (run->stack[i].carries_cost)
      *profile_call_values(run->profile, run->stack[i].call_row) += cost;

  run->total += cost;
  run->self[top->function] += cost;
  for (FunctionId function = 1; function <= FUNCTIONS; function++)
    run->inclusive[function] += is_on_stack(run, function) ? cost : 0;
  for (GroupId group = 0; group < GROUPS; group++) {
    bool is_inside = false;
    for (size_t i = 0; i < run->depth; i++)
      is_inside |= run->in_group[group][run->stack[i].at];
    run->group_inclusive[group] += is_inside ? cost : 0;
  }
  while (run->hidden[visible->function])
    visible--;
  run->visible_self[visible->at] += cost;
}

static void play_thread(Run *run, ThreadId thread) {
  run->depth = 0;
  enter(run, thread, LOCATION_UNKNOWN, 1);
  for (int step = 0; step < STEPS; step++) {
    StackFrame *top = &run->stack[run->depth - 1];
    top->at = location_of(top->function, below(run, LINES));
    spend(run, thread, 1 + below(run, 1000));
    FunctionId callee = 1 + below(run, FUNCTIONS);
    for (int tries = 0; tries < 3 && !run->may_call[top->at][callee]; tries++)
      callee = 1 + below(run, FUNCTIONS);
    if (run->may_call[top->at][callee] && run->depth < DEEPEST && step + 1 < STEPS)
      enter(run, thread, top->at, callee);
    else if (run->depth > 1 && below(run, 3))
      run->depth--;
  }
}

typedef struct {
  int exact, estimated;
} Tally;

static void check_figure(Tally *tally, bool is_estimate, int64_t found, int64_t truth,
                         int64_t total) {
  g_assert_cmpint(found, >=, 0);
  g_assert_cmpint(found, <=, total);
  if (!is_estimate)
    g_assert_cmpint(found, ==, truth);
  tally->exact += !is_estimate && truth;
  tally->estimated += is_estimate;
}

static void check_functions(Run *run, Tally *tally) {
  AUTO_VIEW View view = view_of(run->profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  g_assert_cmpint(*graph.total, ==, run->total);
  for (FunctionId id = 1; id <= FUNCTIONS; id++) {
    g_assert_cmpint(*graph_self(&graph, id), ==, run->self[id]);
    g_assert_cmpint(graph.calls[id], ==, run->calls[id]);
    g_assert_true(run->shape == AS_IMPORTED || !graph.estimates[id]);
    g_assert_cmpint(*graph_inclusive(&graph, id), >=, run->inclusive[id]);
    check_figure(tally, graph.estimates[id], *graph_inclusive(&graph, id), run->inclusive[id],
                 run->total);
  }
}

static void classify(void *context, const Location *location, GroupIds *groups) {
  const Run *run = context;
  for (GroupId group = 0; group < GROUPS; group++)
    if (run->in_group[group][location->line])
      VEC_PUSH(groups, group);
}

static bool is_all_visible(const Run *run, GroupId group) {
  for (LocationId at = 1; at < LOCATIONS; at++)
    if (run->in_group[group][at] && run->hidden[function_of(at)])
      return false;
  return true;
}

static void check_groups_in(const View *view, Run *run, Tally *tally) {
  AUTO_GRAPH Graph graph = graph_new(view);
  GroupCosts costs = groups_measure(&graph.arena, &graph, (FunctionList){0}, classify, run);
  for (GroupId group = 0; group < costs.count; group++)
    if (!view->unhidden || is_all_visible(run, group))
      check_figure(tally, costs.items[group].estimates & ESTIMATE_INCLUSIVE,
                   *costs.items[group].inclusive, run->group_inclusive[group], run->total);
}

static void check_groups(Run *run, Tally *tally) {
  AUTO_VIEW View view = view_of(run->profile);
  check_groups_in(&view, run, tally);
}

static void check_hiding(Run *run, Tally *tally) {
  AUTO_VIEW View view = view_of(run->profile);
  view_hide(&view, (Hidden){.functions = run->hidden});
  AUTO_GRAPH Graph graph = graph_new(&view);
  g_assert_cmpint(*graph.total, ==, run->total);

  int64_t found[LOCATIONS] = {0}, function_truth[FUNCTIONS + 1] = {0};
  for (size_t row = 0; row < view.profile.costs.count; row++)
    found[view.profile.costs.items[row].location] += *profile_cost_values(&view.profile, row);
  for (LocationId at = 1; at < LOCATIONS; at++) {
    bool is_estimate = view.apportioned_locations && view.apportioned_locations[at];
    check_figure(tally, is_estimate, found[at], run->visible_self[at], run->total);
    function_truth[function_of(at)] += run->visible_self[at];
  }
  for (FunctionId id = 1; id <= FUNCTIONS; id++) {
    check_figure(tally, graph.estimates[id] & ESTIMATE_SELF, *graph_self(&graph, id),
                 function_truth[id], run->total);
    check_figure(tally, graph.estimates[id] & ESTIMATE_INCLUSIVE, *graph_inclusive(&graph, id),
                 run->hidden[id] ? 0 : run->inclusive[id], run->total);
    g_assert_cmpint(graph.calls[id], ==, run->hidden[id] ? 0 : run->calls[id]);
  }
  check_groups_in(&view, run, tally);
}

typedef struct {
  const char *name;
  Shape shape;
  void (*check)(Run *run, Tally *tally);
} Case;

static void test_against_stacks(gconstpointer data) {
  const Case *test = data;
  Tally tally = {0};
  for (guint32 seed = 0; seed < RUNS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    AUTO_PROFILE Profile *profile = profile_new();
    Run run = {.random = random, .shape = test->shape, .profile = profile};
    invent_program(&run);
    for (ThreadId thread = 0; thread < 1 + seed % THREADS; thread++)
      play_thread(&run, thread);
    test->check(&run, &tally);
  }
  // Marking everything would pass the checks above.
  g_test_message("%d exact, %d estimated", tally.exact, tally.estimated);
  g_assert_cmpint(tally.exact, >, tally.estimated / 3);
}

int main(int argc, char **argv) {
  static const Case cases[] = {
      {"/recorded/functions", AS_RECORDED, check_functions},
      {"/recorded/groups", AS_RECORDED, check_groups},
      {"/recorded/hiding", AS_RECORDED, check_hiding},
      {"/imported/functions", AS_IMPORTED, check_functions},
      {"/imported/groups", AS_IMPORTED, check_groups},
      {"/imported/hiding", AS_IMPORTED, check_hiding},
  };
  g_test_init(&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].name, &cases[i], test_against_stacks);
  return g_test_run();
}
