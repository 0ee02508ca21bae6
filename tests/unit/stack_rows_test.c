// Profiles built from stacks, against sums over the samples that they were made from.
#include "analysis/groups.h"
#include "formats/stack_rows.h"
#include "model/validate.h"

#include <glib.h>
#include <string.h>

enum { FUNCTIONS = 3, LINES = 2, DEEPEST = 7, MOST_SAMPLES = 12, RUNS = 300, THREADS = 2 };

typedef struct {
  int64_t self[FUNCTIONS], inclusive[FUNCTIONS], lines[FUNCTIONS * LINES];
  int64_t first_calls[FUNCTIONS][FUNCTIONS];
} Sums;

static const char NAMES[] = "abc";

static EventId add_event(StackRows *rows, const char *name) {
  EventId event;
  g_assert_true(stack_rows_event(rows, str_from(name), STR(""), &event, &(Error){0}));
  return event;
}

static void push(StackRows *rows, StackPlace *place, int function, int line) {
  NamedFrame frame = {{&NAMES[function], 1}, .file = STR("f.c"), .line = (uint32_t)line + 1};
  g_assert_true(stack_rows_push(rows, place, &frame, &(Error){0}));
}

static void add_random_sample(StackRows *rows, GRand *random, Sums *sums) {
  int64_t cost = g_rand_int_range(random, 1, 100);
  bool has_function[FUNCTIONS] = {0}, has_line[FUNCTIONS * LINES] = {0};
  StackPlace place = {0};
  int caller = -1;
  for (int left = g_rand_int_range(random, 1, DEEPEST); left; left--) {
    int function = g_rand_int_range(random, 0, FUNCTIONS);
    int line = function * LINES + g_rand_int_range(random, 0, LINES);
    push(rows, &place, function, line);
    if (caller >= 0 && !has_function[function])
      sums->first_calls[caller][function] += cost;
    sums->inclusive[function] += has_function[function] ? 0 : cost;
    sums->lines[line] += has_line[line] ? 0 : cost;
    has_function[function] = has_line[line] = true;
    caller = function;
  }
  sums->self[caller] += cost;
  ThreadId thread = stack_rows_thread(rows, stack_rows_part(rows, 1, STR("")),
                                      (uint64_t)g_rand_int_range(random, 0, THREADS), STR(""));
  g_assert_true(stack_rows_add(rows, stack_rows_cost(rows, thread, place), 0, cost, &(Error){0}));
}

static int letter_of(const Profile *profile, FunctionId id) {
  return profile_string(profile, profile->functions.items[id].name).data[0] - 'a';
}

static void classify_by_line(void *context, const Location *location, GroupIds *groups) {
  (void)context;
  if (location->line)
    VEC_PUSH(groups, location->line - 1);
}

static void assert_sums(const Profile *profile, Sums sums) {
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    g_assert_cmpint(*graph_self(&graph, id), ==, sums.self[letter_of(profile, id)]);
    g_assert_cmpint(*graph_inclusive(&graph, id), ==, sums.inclusive[letter_of(profile, id)]);
    g_assert_cmpint(graph.estimates[id], ==, 0);
  }
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    if (!call_is_root(profile, call))
      sums.first_calls[letter_of(profile, call_caller(profile, call))]
                      [letter_of(profile, call->callee)] -= *graph_call_values(&graph, row);
  }
  for (int caller = 0; caller < FUNCTIONS; caller++)
    g_assert_true(values_are_zero(sums.first_calls[caller], FUNCTIONS));
  AUTO_ARENA Arena arena = {0};
  GroupCosts lines = groups_measure(&arena, &graph, (FunctionList){0}, classify_by_line, NULL);
  for (size_t line = 0; line < lines.count; line++) {
    g_assert_cmpint(*lines.items[line].inclusive, ==, sums.lines[line]);
    g_assert_cmpint(lines.items[line].estimates, ==, 0);
  }
}

static void test_recursion_counts_once(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int run = 0; run < RUNS; run++) {
    AUTO_PROFILE Profile *profile = profile_new();
    AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
    add_event(rows, "samples");
    Sums sums = {0};
    for (int left = g_rand_int_range(random, 1, MOST_SAMPLES); left; left--)
      add_random_sample(rows, random, &sums);
    stack_rows_finish(rows);
    g_assert_true(profile_validate(profile, &(Error){0}));
    assert_sums(profile, sums);
  }
}

static void test_deepest_stack(void) {
  AUTO_PROFILE Profile *profile = profile_new();
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  EventId event = add_event(rows, "samples");
  LocationId location = stack_rows_locate(rows, LOCATION_UNKNOWN, &(NamedFrame){.name = STR("a")});
  StackPlace place = {0};
  Error error;
  for (int depth = 0; depth < 1000000; depth++)
    g_assert_true(stack_rows_enter(rows, &place, location, &error));
  uint32_t cost = stack_rows_cost(rows, stack_rows_only_thread(rows), place);
  g_assert_true(stack_rows_add(rows, cost, event, 7, &error));
  g_assert_false(stack_rows_enter(rows, &place, location, &error));
  g_assert_nonnull(strstr(error.message, "limit of 1,000,000 frames"));
  stack_rows_finish(rows);
  assert_sums(profile, (Sums){.self = {7}, .inclusive = {7}});
}

static void test_events_come_late_up_to_the_limit(void) {
  AUTO_PROFILE Profile *profile = profile_new();
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  StackPlace place = {0};
  Error error;
  push(rows, &place, 0, 0);
  uint32_t cost = stack_rows_cost(rows, stack_rows_only_thread(rows), place);
  for (int i = 0; i < 1024; i++) {
    g_autofree char *name = g_strdup_printf("e%d", i);
    g_assert_true(stack_rows_add(rows, cost, add_event(rows, name), i, &error));
  }
  g_assert_cmpint(add_event(rows, "e5"), ==, 5);
  g_assert_false(stack_rows_event(rows, STR("more"), STR(""), &(EventId){0}, &error));
  g_assert_nonnull(strstr(error.message, "limit of 1,024"));
  stack_rows_finish(rows);
  for (int i = 0; i < 1024; i++)
    g_assert_cmpint(profile_cost_values(profile, 0)[i], ==, i);
}

// Costs of both signs must not hide a sum that some subset of them would overflow.
static void test_overflow(void) {
  AUTO_PROFILE Profile *profile = profile_new();
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  EventId event = add_event(rows, "bytes");
  uint32_t cost = stack_rows_cost(rows, stack_rows_only_thread(rows), (StackPlace){0});
  Error error;
  g_assert_false(stack_rows_add(rows, cost, event, INT64_MIN, &error));
  g_assert_true(stack_rows_add(rows, cost, event, INT64_MAX, &error));
  g_assert_false(stack_rows_add(rows, cost, event, -1, &error));
  g_assert_cmpstr(error.message, ==, "the total cost in bytes overflows 64 bits");
  g_assert_false(stack_rows_raise_decimals(rows, event, 1, &error));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stack-rows/recursion-counts-once", test_recursion_counts_once);
  g_test_add_func("/stack-rows/deepest-stack", test_deepest_stack);
  g_test_add_func("/stack-rows/events-come-late", test_events_come_late_up_to_the_limit);
  g_test_add_func("/stack-rows/overflow", test_overflow);
  return g_test_run();
}
