// Following cost through a graph, against the stacks that the graph was made from. A stack is a
// text with a letter for each function, outermost first.
#include "analysis/call_tree.h"
#include "analysis/neighbourhood.h"

#include <glib.h>
#include <string.h>

enum { FUNCTIONS = 8, DEEPEST = 7, MOST_STACKS = 12, RUNS = 1500, ROOM = 100000 };

typedef struct {
  char frames[DEEPEST + 1];
  int64_t cost;
} CostedPath;

typedef struct {
  CostedPath stacks[MOST_STACKS]; // Up to the first with no cost.
  Profile *profile;
  View view;
  Graph graph;
  const Flow *flow;
  Measure measure;
  int exact, estimated;
} Run;

#define AUTO_RUN __attribute__((cleanup(finish)))

static FunctionId id_of(char letter) {
  return (FunctionId)(letter - 'a' + 1);
}

static char letter_of(FunctionId id) {
  return (char)('a' + id - 1);
}

// Each function has one location, with the function's id. Each stack makes its own calls.
static void add_stack(Profile *profile, const CostedPath *stack) {
  bool is_recorded = profile->flags & PROFILE_HAS_EXACT_INCLUSIVE;
  LocationId site = LOCATION_UNKNOWN;
  for (const char *frame = stack->frames; *frame; site = id_of(*frame++)) {
    bool reenters = is_recorded && strchr(stack->frames, *frame) != frame;
    if (site || is_recorded)
      *profile_add_call(profile, (Call){site != 0, reenters, 0, site, id_of(*frame)}) =
          reenters ? 0 : stack->cost;
  }
  *profile_add_cost(profile, (Cost){0, site}) = stack->cost;
}

static void start(Run *run, uint32_t flags) {
  Profile *profile = run->profile = profile_new();
  profile->flags = flags;
  VEC_RESIZE(&profile->events, 1);
  VEC_RESIZE(&profile->parts, 1);
  VEC_RESIZE(&profile->threads, 1);
  VEC_RESIZE(&profile->functions, FUNCTIONS + 1);
  for (FunctionId id = 1; id <= FUNCTIONS; id++)
    VEC_PUSH(&profile->locations, (Location){.function = id});
  for (const CostedPath *stack = run->stacks; stack->cost; stack++)
    add_stack(profile, stack);
  run->view = view_of(profile);
  run->graph = graph_new(&run->view);
  run->flow = flow_new(&run->graph.arena, &run->graph);
  run->measure = measure_of_event(&run->graph.arena, profile, 0);
}

static void finish(Run *run) {
  graph_free(&run->graph);
  view_free(&run->view);
  profile_free(run->profile);
}

static Anchor *anchor_at(Run *run, char letter) {
  Anchor *anchor = arena_new(&run->graph.arena, 1, sizeof *anchor);
  *anchor = flow_anchor(&run->graph.arena, run->flow, id_of(letter));
  return anchor;
}

static Reach reach_from(Run *run, char letter, Direction direction) {
  return reach_find(&run->graph.arena, run->flow, anchor_at(run, letter), direction);
}

static CallTree tree_of(Run *run, TreeRequest request) {
  request.measure = &run->measure;
  request.most_depth = SIZE_MAX;
  request.most_nodes = request.most_nodes ? request.most_nodes : ROOM;
  return call_tree_estimate(&run->graph.arena, run->flow, &request);
}

static void invent_stacks(Run *run, GRand *random) {
  int back_call_percent = g_rand_int_range(random, 0, 3) * 12;
  for (int count = g_rand_int_range(random, 1, MOST_STACKS); count--;) {
    CostedPath *stack = &run->stacks[count];
    stack->cost = g_rand_int_range(random, 1, 100000);
    int at = g_rand_int_range(random, 0, 8) == 0;
    for (int depth = 0, end = g_rand_int_range(random, 1, DEEPEST + 1);
         depth < end && at < FUNCTIONS; depth++) {
      stack->frames[depth] = (char)('a' + at);
      at = at && g_rand_int_range(random, 0, 100) < back_call_percent
               ? g_rand_int_range(random, 1, at + 1)
               : at + g_rand_int_range(random, 1, 4);
    }
  }
}

typedef struct {
  int64_t inclusive, self, inner_calls, outermost_calls;
} Truth;

// Of the stacks that have `inner` somewhere under `outer`.
static Truth truth_of(const Run *run, char outer, char inner) {
  Truth truth = {0};
  for (const CostedPath *stack = run->stacks; stack->cost; stack++) {
    const char *under = strchr(stack->frames, outer);
    if (!under || !strchr(under, inner))
      continue;
    truth.inclusive += stack->cost;
    truth.self += under[strlen(under) - 1] == inner ? stack->cost : 0;
    truth.outermost_calls += strchr(stack->frames, inner) > under;
    for (; *under; under++)
      truth.inner_calls += *under == inner;
  }
  return truth;
}

static void check_figure(Run *run, bool is_estimate, int64_t found, int64_t truth, int64_t most) {
  g_assert_cmpint(found, >=, 0);
  g_assert_cmpint(found, <=, most);
  if (!is_estimate)
    g_assert_cmpint(found, ==, truth);
  ++*(is_estimate ? &run->estimated : &run->exact);
}

static void check_reach(Run *run, char letter, Direction direction) {
  Reach reach = reach_from(run, letter, direction);
  bool is_down = direction == TO_CALLEES;
  for (FunctionId id = 1; id <= FUNCTIONS; id++) {
    const Reached *item = reach_of(&reach, id);
    Truth truth =
        is_down ? truth_of(run, letter, letter_of(id)) : truth_of(run, letter_of(id), letter);
    g_assert_true(item || !truth.inclusive || id == id_of(letter));
    if (!item)
      continue;
    int64_t most = MIN(*reach.anchor->inclusive, *graph_inclusive(&run->graph, id));
    check_figure(run, item->estimates & ESTIMATE_INCLUSIVE, *item->inclusive, truth.inclusive,
                 most);
    if (is_down)
      check_figure(run, item->estimates & ESTIMATE_SELF, *item->self, truth.self, *item->inclusive);
    if (item->has_calls)
      g_assert_cmpint(item->calls, ==, is_down ? truth.inner_calls : truth.outermost_calls);
  }
}

// Whether a stack, with its direct recursion folded, runs along the path to a node.
static bool runs_along(const CostedPath *stack, const CallTree *tree, uint32_t index,
                       const TreeRequest *request) {
  char frames[DEEPEST + 1] = {0}, path[FUNCTIONS + 2] = {0};
  for (const char *frame = stack->frames; *frame; frame++)
    if (*frame != frame[1])
      frames[strlen(frames)] = *frame;
  for (bool is_done = false; !is_done; index = tree->nodes[index].parent) {
    if (tree->nodes[index].function != NO_FUNCTION)
      path[strlen(path)] = letter_of(tree->nodes[index].function);
    is_done = !index;
  }
  g_strreverse(path);
  if (request->direction == TO_CALLERS)
    g_strreverse(frames);
  return request->root ? strstr(frames, path) != NULL : g_str_has_prefix(frames, path);
}

static void check_tree(Run *run, TreeRequest request) {
  CallTree tree = tree_of(run, request);
  int64_t *parts = values_new(&run->graph.arena, tree.count, 1);
  for (uint32_t index = (uint32_t)tree.count; index--;) {
    const TreeNode *node = &tree.nodes[index];
    int64_t truth = 0;
    for (const CostedPath *stack = run->stacks; stack->cost; stack++)
      truth += runs_along(stack, &tree, index, &request) ? stack->cost : 0;
    check_figure(run, node->is_estimate, *node->cost, truth, *tree.nodes[node->parent].cost);
    g_assert_cmpint(parts[index] + *node->own, <=, *node->cost);
    parts[node->parent] += index ? *node->cost : 0;
  }
  if (!request.root && run->profile->flags & PROFILE_HAS_EXACT_INCLUSIVE)
    g_assert_cmpint(parts[0], ==, *run->graph.total);
}

static void test_against_stacks(gconstpointer flags) {
  int exact = 0, estimated = 0;
  for (guint32 seed = 0; seed < RUNS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    AUTO_RUN Run run = {0};
    invent_stacks(&run, random);
    start(&run, GPOINTER_TO_UINT(flags));
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
      check_tree(&run, (TreeRequest){.direction = direction});
      for (FunctionId id = 1; id <= FUNCTIONS; id++) {
        check_reach(&run, letter_of(id), direction);
        check_tree(&run,
                   (TreeRequest){.root = anchor_at(&run, letter_of(id)), .direction = direction});
      }
    }
    exact += run.exact;
    estimated += run.estimated;
  }
  // Marking everything would pass the checks above.
  g_test_message("%d exact, %d estimated", exact, estimated);
  g_assert_cmpint(exact, >, estimated / 3);
}

// Each node as its letter and cost, in order. A remainder is "+".
static void assert_tree(Run *run, TreeRequest request, const char *expected) {
  CallTree tree = tree_of(run, request);
  g_autoptr(GString) text = g_string_new("");
  for (const TreeNode *node = tree.nodes + 1; node < tree.nodes + tree.count; node++)
    g_string_append_printf(text, " %c%" G_GINT64_FORMAT,
                           node->remainder ? '+' : letter_of(node->function), *node->cost);
  g_assert_cmpstr(g_strchug(text->str), ==, expected);
}

static void test_shared_function(void) {
  // A quarter of d's cost is under b, so a quarter of e's 80 is taken to be.
  AUTO_RUN Run run = {.stacks = {{"abd", 100}, {"acd", 220}, {"acde", 80}}};
  start(&run, PROFILE_HAS_EXACT_INCLUSIVE);
  Reach below = reach_from(&run, 'b', TO_CALLEES), above = reach_from(&run, 'e', TO_CALLERS);
  g_assert_cmpint(*reach_of(&below, id_of('e'))->inclusive, ==, 20);
  g_assert_cmpint(*reach_of(&below, id_of('d'))->self, ==, 80);
  g_assert_cmpint(*reach_of(&above, id_of('c'))->inclusive, ==, 60);
  g_assert_false(reach_of(&above, id_of('a'))->estimates);
  assert_tree(&run, (TreeRequest){0}, "a400 c300 d300 e60 b100 d100 e20");
  assert_tree(&run, (TreeRequest){.least_share = 0.1}, "a400 c300 d300 e60 b100 d100");
  const FunctionId path[] = {id_of('a'), id_of('b')};
  assert_tree(&run, (TreeRequest){.path = {path, 2}, .least_share = 0.1}, "a400 b100 d100 e20");
}

static void test_small_siblings(void) {
  AUTO_RUN Run run = {.stacks = {{"ab", 70}, {"ac", 10}, {"ad", 10}, {"ae", 10}}};
  start(&run, PROFILE_HAS_EXACT_INCLUSIVE);
  assert_tree(&run, (TreeRequest){.least_share = 0.2}, "a100 b70 +30");
  assert_tree(&run, (TreeRequest){.most_nodes = 4}, "a100 b70 c10 +20");
}

static void test_recursion_is_folded(void) {
  AUTO_RUN Run run = {.stacks = {{"ab", 10}, {"abac", 90}}};
  start(&run, PROFILE_HAS_EXACT_INCLUSIVE);
  assert_tree(&run, (TreeRequest){0}, "a100 c90 b10");
  assert_tree(&run, (TreeRequest){.root = anchor_at(&run, 'b')}, "a90 c90");
  Reach below = reach_from(&run, 'b', TO_CALLEES), above = reach_from(&run, 'c', TO_CALLERS);
  g_assert_cmpint(*reach_of(&below, id_of('c'))->inclusive, ==, 90);
  g_assert_cmpint(*reach_of(&above, id_of('b'))->inclusive, >, 80);
}

static void test_negative_costs(void) {
  AUTO_RUN Run run = {.stacks = {{"ab", 40}, {"acd", -80}, {"ac", 30}}};
  start(&run, 0);
  assert_tree(&run, (TreeRequest){0}, "a-10 c-50 d-80 b40");
}

static void test_neighbourhood(void) {
  AUTO_RUN Run run = {.stacks = {{"abcd", 60}, {"abd", 30}, {"abe", 9}, {"abf", 1}, {"ad", 500}}};
  start(&run, PROFILE_HAS_EXACT_INCLUSIVE);
  NeighbourhoodRequest request = {&run.measure, {2, 1}, 0.05, 0.05, 4, 4};
  Neighbourhood found =
      neighbourhood_find(&run.graph.arena, run.flow, anchor_at(&run, 'b'), &request);
  g_autoptr(GString) text = g_string_new("");
  for (const Arrow *arrow = found.arrows; arrow < found.arrows + found.arrow_count; arrow++)
    g_string_append_printf(
        text, "%c%c%" G_GINT64_FORMAT " ",
        arrow->caller ? letter_of(found.nodes[arrow->caller].reached->function) : 'b',
        arrow->callee ? letter_of(found.nodes[arrow->callee].reached->function) : 'b',
        *arrow->cost);
  g_assert_cmpstr(text->str, ==, "ab100 bc60 cd60 bd30 ");
  g_assert_cmpuint(found.nodes_left_out, ==, 1); // For e there is no room, and f is too small.
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/stacks/recorded", GUINT_TO_POINTER(PROFILE_HAS_EXACT_INCLUSIVE),
                       test_against_stacks);
  g_test_add_data_func("/stacks/imported", NULL, test_against_stacks);
  g_test_add_func("/by-hand/shared-function", test_shared_function);
  g_test_add_func("/by-hand/small-siblings", test_small_siblings);
  g_test_add_func("/by-hand/recursion-is-folded", test_recursion_is_folded);
  g_test_add_func("/by-hand/negative-costs", test_negative_costs);
  g_test_add_func("/by-hand/neighbourhood", test_neighbourhood);
  return g_test_run();
}
