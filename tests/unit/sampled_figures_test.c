// What is worked out from a sampled profile: errors, wall time, rates and locks.
#include "analysis/graph.h"
#include "analysis/thread_times.h"
#include "query/derived.h"
#include "query/lock_rows.h"
#include "support/scene.h"

#include <glib.h>

// NOLINTBEGIN(readability-magic-numbers): each figure is worked out beside its use

// Newcombe (1998), "Two-sided confidence intervals for the single proportion".
static void test_errors_are_wilsons(void) {
  g_assert_cmpfloat_with_epsilon(uncertainty_of_share(81, 263), 0.3662 - 81.0 / 263, 1e-4);
  g_assert_cmpfloat_with_epsilon(uncertainty_of_share(15, 148), 0.1605 - 15.0 / 148, 1e-4);
  g_assert_cmpfloat_with_epsilon(uncertainty_of_share(1, 29), 0.1718 - 1.0 / 29, 1e-4);
  g_assert_cmpfloat_with_epsilon(uncertainty_of_share(20, 20), 0.1611, 1e-4);
}

static const int64_t *inclusive_of(const Graph *graph, const char *name) {
  const Profile *profile = graph->profile;
  FunctionId id = 0;
  while (!str_equal(profile_string(profile, profile->functions.items[id].name), str_from(name)))
    id++;
  return graph_inclusive(graph, id);
}

static void test_only_sampled_time_is_uncertain(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "main:1 parse:10", 15);
  scene_spend(&scene, 0, "main:1 parse:11 @read (kernel)", 500);
  scene_spend(&scene, 0, "main:1 parse:11 @read (waiting for I/O)", 1000);
  scene_spend(&scene, 0, "main:2 solve:20", 133);
  AUTO_PROFILE Profile *profile = scene_finish(&scene);
  EventId wall;
  g_assert_true(derived_choose_event(profile, "wall_ns", &wall, &(Error){0}));
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  const int64_t *parse = inclusive_of(&graph, "parse"), *read = inclusive_of(&graph, "read");
  g_assert_cmpint(parse[wall], ==, 1515LL * MS);
  g_assert_cmpint(uncertainty_of_event(&graph.sampling, 0, parse), ==, 9); // 148 * 0.1605 - 15
  g_assert_cmpint(uncertainty_of_event(&graph.sampling, graph.times.off_cpu, parse), ==, 0);
  g_assert_cmpint(uncertainty_of_event(&graph.sampling, wall, read), ==, 0);
  const int64_t *solve = inclusive_of(&graph, "solve"); // The other 133 have the same error.
  g_assert_cmpfloat_with_epsilon(uncertainty_of_event(&graph.sampling, wall, solve), 8.75e6, 2e4);
}

static char *describe_rates(const char *events) {
  AUTO_PROFILE Profile *profile = profile_new();
  g_auto(GStrv) names = g_strsplit(events, " ", 0);
  const int64_t totals[] = {40, 10, 5, 2, 1};
  for (char **name = names; *name; name++)
    VEC_PUSH(&profile->events, (Event){.name = profile_intern(profile, str_from(*name))});
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Measures measures = derived_measures(&arena, profile, totals, NULL);
  GString *text = g_string_new("");
  VEC_EACH (measure, &measures)
    if (measure_is_ratio(measure))
      g_string_append_printf(text, "%s=%g ", measure->name.data,
                             (double)measure_value(measure, totals) / 1e4);
  return g_strchomp(g_string_free(text, false));
}

static void test_counters_pair_by_what_they_count(void) {
  const char *const cases[][2] = {
      {"cycles instructions", "IPC=0.25"},
      {"instructions:u cpu-cycles:Pu", "IPC:u=4"},
      {"instructions:u cycles cycles:k", ""},
      {"cpu_atom/cycles/ cpu_core/cycles/ cpu_core/instructions/P", "cpu_core/IPC=0.5"},
      {"cycles/period=9/u cpu/instructions/u instructions:upp", "IPC:u=0.125"},
      {"cpu_core/cycles:u/ cpu_core/instructions,period=9/u", "cpu_core/IPC:u=0.25"},
      {"cache-references cache-misses branch-instructions branch-misses",
       "cache-miss%=25 branch-miss%=40"},
      {"L1-dcache-loads LLC-loads L1-dcache-load-misses LLC-load-misses dTLB-load-misses",
       "L1-dcache-load-miss%=12.5 LLC-load-miss%=20"},
      {"ref-cycles instructions", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *rates = describe_rates(cases[i][0]);
    g_assert_cmpstr(rates, ==, cases[i][1]);
  }
}

static void assert_functions(const View *view, WaitGroups stacks, const char *expected) {
  AUTO_ARENA Arena arena = {0};
  NameList names = lock_rows_functions(&arena, view, stacks);
  g_autoptr(GString) text = g_string_new("");
  for (size_t i = 0; i < names.count; i++)
    g_string_append_printf(text, "%s ", profile_string(&view->profile, names.items[i]).data);
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void test_locks_have_waiters_and_holders(void) {
  Scene scene = scene_new(2);
  LockId log = scene_lock(&scene, "log_lock", LOCK_MUTEX);
  scene_lock(&scene, "unused", LOCK_MUTEX);
  LockId queue = scene_lock(&scene, "queue.mutex", LOCK_MUTEX);
  scene_wait(&scene, log, 1, "work:1 note:40 @lock", 5);
  scene_wait(&scene, queue, 1, "work:2 push:10 @lock @futex", 30);
  scene_wait(&scene, queue, 2, "work:3 pop:20 @lock @futex", 40);
  scene_wait(&scene, queue, 2, "work:4 push:10 @lock @futex", 20);
  scene_hold(&scene, queue, 0, "main:7 flush:30 @usleep (sleeping)", 80);
  AUTO_PROFILE Profile *profile = scene_finish(&scene);
  AUTO_VIEW View view = view_of(profile);
  LockRows rows = lock_rows(&view.arena, &view);

  g_assert_cmpuint(rows.count, ==, 2);
  g_assert_cmpstr(rows.items->name.data, ==, "queue.mutex");
  const LockSide *waiters = &rows.items->waiters, *holders = &rows.items->holders;
  g_assert_cmpint(waiters->wait_ns, ==, 90LL * MS);
  g_assert_cmpuint(waiters->thread_count, ==, 2);
  assert_functions(&view, waiters->stacks, "futex lock pop work push");
  assert_functions(&view, holders->stacks, "usleep flush main");
  const WaitGroup *push = waiters->sites.items; // Its two stacks outweigh the one of `pop`.
  g_assert_cmpint(push->wait_ns, ==, 50LL * MS);
  g_assert_cmpuint(push->site.place.line, ==, 10);
  g_assert_cmpstr(profile_string(profile, push->site.callee).data, ==, "lock");
  g_assert_cmpuint(holders->sites.items->site.place.line, ==, 30);
  g_assert_cmpint(holders->sites.items->site.cause, ==, WAIT_SLEEP);
}

static void test_a_librarys_source_is_not_the_users(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "main:7 @usleep (sleeping)", 10);
  AUTO_PROFILE Profile *profile = scene_finish(&scene);
  StringId file = profile_intern(profile, STR("/home/me/glibc/usleep.c"));
  VEC_EACH (function, &profile->functions)
    if (str_equal(profile_string(profile, function->name), STR("usleep")))
      function->file = file;
  VEC_PUSH(&profile->sources, (Source){STR("int usleep();"), .file = file});
  AUTO_ARENA Arena arena = {0};
  WaitGroups waits = thread_times_waits(&arena, profile);
  g_assert_cmpuint(waits.count, ==, 1);
  g_assert_cmpuint(waits.items->site.place.line, ==, 7);
}

// NOLINTEND(readability-magic-numbers)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/uncertainty/errors are Wilson's", test_errors_are_wilsons);
  g_test_add_func("/uncertainty/only of sampled time", test_only_sampled_time_is_uncertain);
  g_test_add_func("/rates/counters pair", test_counters_pair_by_what_they_count);
  g_test_add_func("/locks/waiters and holders", test_locks_have_waiters_and_holders);
  g_test_add_func("/waits/a library's source", test_a_librarys_source_is_not_the_users);
  return g_test_run();
}
