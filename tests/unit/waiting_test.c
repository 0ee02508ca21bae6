// The findings and the summary of programs that wait, and silence about those that are healthy.
#include "query/finding_text.h"
#include "support/profile_files.h"
#include "support/scene.h"
#include "terminal/summary.h"

// NOLINTBEGIN(readability-magic-numbers): each figure is worked out beside its use

#define JOIN "main:9 @pthread_join (waiting for a child)"

// As "KIND:LINE:PERCENT", with spaces between.
static void assert_findings(Scene *scene, const char *expected) {
  AUTO_PROFILE Profile *profile = scene_finish(scene);
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  Findings findings = finding_list(&graph.arena, &graph);
  g_autoptr(GString) text = g_string_new("");
  for (const Finding *found = findings.items; found < findings.items + findings.count; found++)
    g_string_append_printf(text, "%s:%u:%.0f ", found->kind, found->place.line, 100 * found->share);
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static char *summary_of(Scene *scene) {
  AUTO_PROFILE Profile *profile = scene_finish(scene);
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  summary_print(profile, "app.quern", stream);
  g_assert_cmpint(fclose(stream), ==, 0);
  return text;
}

// Three threads take turns at a mutex, beside a joining thread and an idle pool.
static Scene contended(void) {
  Scene scene = scene_new(4);
  LockId mutex = scene_lock(&scene, "table.mutex", LOCK_MUTEX);
  LockId idle = scene_lock(&scene, "has_work", LOCK_CONDITION);
  scene_spend(&scene, 0, JOIN, 300);
  for (ThreadId thread = 1; thread <= 3; thread++) {
    scene_spend(&scene, thread, "work:12 rehash:30", 100);
    scene_wait(&scene, mutex, thread, "work:11 @pthread_mutex_lock", 200);
    scene_hold(&scene, mutex, thread, "work:12 rehash:30", 90);
    scene_hold(&scene, mutex, thread, "work:12 rehash:31 @memcpy", 60);
  }
  for (ThreadId thread = 4; thread < 14; thread++)
    scene_wait(&scene, idle, thread, "pool:40 @pthread_cond_wait", 300);
  return scene;
}

static void test_contention_is_told_once(void) {
  Scene scene = contended();
  assert_findings(&scene, "lock-contention:11:67"); // 600 of 900 ms.
  scene = contended();
  g_autofree char *text = summary_of(&scene);
  const char *const parts[] = {
      "quern: 300 ms elapsed; 300 ms on the CPU and 3.90 s off it, added over 14 threads\n",
      "300 samples, by a script at 1000 Hz\n",
      "Off the CPU: 3.60 s waiting for a lock, 300 ms waiting for a child\n",
      "600 ms        3  table.mutex (mutex)   app.c:11 in work  app.c:30 in rehash\n",
      "3 threads wait 600 ms for the mutex table.mutex.",
      "For at least 75% of that time its holder is running in rehash, above all at app.c:30.",
      "1.0 of 4 cores",
      "quern report app.quern --by lock",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    profile_files_assert_contains(text, parts[i]);
}

static void test_many_small_locks_at_one_line(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "work:12", 100);
  for (int i = 0; i < 20; i++)
    scene_wait(&scene, scene_lock(&scene, "bucket", LOCK_MUTEX), 1, "work:11 @pthread_mutex_lock",
               5);
  assert_findings(&scene, "lock-contention:11:50");
}

static void test_sleep_and_io_that_hold_work_up(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "main:1 compute:20", 100);
  scene_spend(&scene, 0, "main:2 retry:30 @usleep @nanosleep (sleeping)", 600);
  scene_spend(&scene, 0, "main:3 save:40 @fsync (waiting for I/O)", 300);
  assert_findings(&scene, "sleeping:30:60 io-wait:40:30");

  scene = scene_new(2); // On a machine that others keep busy.
  scene_spend(&scene, 0, "main:1", 100);
  scene_spend(&scene, 0, "main:1 (runnable)", 2000);
  scene_spend(&scene, 0, "main:2 @usleep (sleeping)", 200);
  assert_findings(&scene, "sleeping:2:50");

  scene = scene_new(2); // The sleeper does next to none of the work, but nobody else does any.
  scene_spend(&scene, 0, "main:1", 4);
  scene_spend(&scene, 0, JOIN, 400);
  scene_spend(&scene, 1, "nap:20 @sleep (sleeping)", 400);
  assert_findings(&scene, "sleeping:20:99");
}

static void test_a_program_with_no_samples_has_a_summary(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "(not sampled)", 1);
  scene_spend(&scene, 0, "main:2 nap:30 @usleep @nanosleep (sleeping)", 500);
  g_autofree char *text = summary_of(&scene);
  profile_files_assert_contains(text, "500 ms  sleeping  app.c:30  nap       usleep\n");
  profile_files_assert_contains(text, "Finding 1. Time is spent sleeping at app.c:30 in nap");
  profile_files_assert_contains(text, "Next: quern annotate app.quern nap\n");
  g_assert_null(strstr(text, "(not sampled)"));
}

static void test_few_samples_show_their_error(void) {
  Scene scene = scene_new(2);
  scene_spend(&scene, 0, "main:1 parse:10", 15);
  scene_spend(&scene, 0, "main:2 solve:20", 133);
  g_autofree char *text = summary_of(&scene);
  profile_files_assert_contains(text, "15.0 ms  10.1%  +-5.9%"); // The interval ends at 16.05%.
  profile_files_assert_contains(text, " 133 ms  89.9%         ");
}

static void test_threads_that_take_turns(void) {
  Scene scene = scene_new(8);
  scene_spend(&scene, 0, JOIN, 400);
  for (ThreadId thread = 1; thread <= 4; thread++) {
    scene.start_ms[thread] = 100LL * (thread - 1);
    scene_spend(&scene, thread, "work:20", 100);
  }
  assert_findings(&scene, "idle-cores:9:75"); // One of four could-be cores is used.

  scene = scene_new(2);
  LockId turn = scene_lock(&scene, "turn", LOCK_CONDITION);
  for (ThreadId thread = 0; thread < 2; thread++) {
    scene_spend(&scene, thread, "work:20", 100);
    scene_wait(&scene, turn, thread, "work:21 @pthread_cond_wait", 100);
  }
  assert_findings(&scene, "idle-cores:21:50");
}

static Scene workers_on(uint32_t processors, ThreadId count, int64_t runnable_ms) {
  Scene scene = scene_new(processors);
  scene_spend(&scene, 0, JOIN, 100 + runnable_ms);
  for (ThreadId thread = 1; thread <= count; thread++) {
    scene_spend(&scene, thread, "work:20", 100);
    scene_spend(&scene, thread, "work:20 (runnable)", runnable_ms);
  }
  return scene;
}

static void test_far_too_many_threads(void) {
  Scene scene = workers_on(2, 10, 400);
  assert_findings(&scene, "oversubscription:0:80");
}

static void test_healthy_programs_have_no_findings(void) {
  Scene scene = workers_on(8, 4, 0);
  assert_findings(&scene, "");
  scene = workers_on(2, 2, 900); // On a machine that others keep busy.
  assert_findings(&scene, "");
  scene = workers_on(2, 4, 100);
  assert_findings(&scene, "");

  scene = scene_new(8); // One thread computes, beside a timer, a listener and an idle pool.
  LockId idle = scene_lock(&scene, "has_work", LOCK_CONDITION);
  scene_spend(&scene, 0, "main:1 @malloc", 500);
  scene_spend(&scene, 1, "tick:10 @sleep (sleeping)", 505);
  scene_spend(&scene, 2, "listen:20 @accept (waiting for I/O)", 505);
  for (ThreadId thread = 3; thread < 8; thread++)
    scene_wait(&scene, idle, thread, "pool:40 @pthread_cond_wait", 500);
  assert_findings(&scene, "");

  scene = scene_new(8); // A pool that is seldom given work, from outside.
  idle = scene_lock(&scene, "has_work", LOCK_CONDITION);
  for (ThreadId thread = 0; thread < 4; thread++) {
    scene_spend(&scene, thread, "pool:41", 50);
    scene_wait(&scene, idle, thread, "pool:40 @pthread_cond_wait", 950);
  }
  assert_findings(&scene, "");

  scene = workers_on(8, 1, 0); // A second process runs after the first, as under a shell.
  scene.profile->threads.items[2].part = stack_rows_part(scene.rows, 200, STR("./app"));
  scene.start_ms[2] = 100;
  scene_spend(&scene, 2, "work:20", 100);
  scene_spend(&scene, 0, JOIN, 100);
  assert_findings(&scene, "");
}

// NOLINTEND(readability-magic-numbers)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_unsetenv("COLUMNS");
  g_test_add_func("/waiting/contention is told once", test_contention_is_told_once);
  g_test_add_func("/waiting/many small locks", test_many_small_locks_at_one_line);
  g_test_add_func("/waiting/sleep and input", test_sleep_and_io_that_hold_work_up);
  g_test_add_func("/waiting/no samples", test_a_program_with_no_samples_has_a_summary);
  g_test_add_func("/waiting/few samples", test_few_samples_show_their_error);
  g_test_add_func("/waiting/threads take turns", test_threads_that_take_turns);
  g_test_add_func("/waiting/too many threads", test_far_too_many_threads);
  g_test_add_func("/waiting/healthy programs", test_healthy_programs_have_no_findings);
  return g_test_run();
}
