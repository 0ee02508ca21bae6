// Ranges of time and the timeline, on a profile with waits. Figures are worked out from its script.
#include "analysis/view_time.h"
#include "api/session.h"
#include "model/validate.h"
#include "support/profile_compare.h"
#include "support/profile_files.h"
#include "support/scene.h"

enum { SAMPLES, CPU, OFF_CPU, EVENT_COUNT };

static const int64_t ZERO_NS = 7000 * (int64_t)MS;

// Each stack cost becomes one sample, after its thread's last.
static void lay_out_samples(Profile *profile) {
  int64_t lived_ns[SCENE_THREADS] = {0};
  for (size_t row = 0; row < profile->stack_costs.count; row++) {
    StackCost cost = profile->stack_costs.items[row];
    const int64_t *values = profile_stack_values(profile, row);
    Sample sample = {ZERO_NS + lived_ns[cost.thread], values[CPU] + values[OFF_CPU], cost.thread,
                     cost.stack, cost.location};
    memcpy(profile_add_sample(profile, sample), values, EVENT_COUNT * sizeof *values);
    lived_ns[cost.thread] += sample.duration_ns;
  }
  // Thread 0's span is too coarse to be drawn. Thread 2's agrees with its sample, and is later.
  StackId waiting = profile->lock_waits.items->stack;
  VEC_PUSH(&profile->spans, (Span){0, 800 * MS, 0, SPAN_RUNNING, STACK_EMPTY});
  VEC_PUSH(&profile->spans, (Span){200 * MS, 100 * MS, 2, SPAN_WAITING, waiting});
  VEC_EACH (span, &profile->spans)
    span->start_ns += ZERO_NS;
  VEC_EACH (wait, &profile->lock_waits)
    wait->start_ns += ZERO_NS;
}

// In ms, thread 0 runs until 100, sleeps until 700 and runs until 800. Threads 1 and 2 wait for the
// lock until 300 and 100, and thread 1 then runs until 400.
static Profile *new_profile(void) {
  Scene scene = scene_new(2);
  LockId lock = scene_lock(&scene, "table", LOCK_MUTEX);
  scene_spend(&scene, 0, "main:1 walk:5 walk:6", 100);
  scene_spend(&scene, 0, "main:2 @usleep (sleeping)", 600);
  scene_spend(&scene, 0, "main:3 walk:6", 100);
  scene_wait(&scene, lock, 1, "work:8 @pthread_mutex_lock", 300);
  scene_spend(&scene, 1, "work:9 walk:6", 100);
  scene_wait(&scene, lock, 2, "work:8 @pthread_mutex_lock", 100);
  scene_hold(&scene, lock, 0, "main:1 walk:5 walk:6", 200);
  Profile *profile = scene_finish(&scene);
  lay_out_samples(profile);
  return profile;
}

static View view_between(const Profile *profile, int64_t from_ns, int64_t until_ns) {
  View view = view_of(profile);
  view_keep_time(&view, (TimeRange){ZERO_NS + from_ns, ZERO_NS + until_ns});
  g_assert_true(profile_validate(&view.profile, &(Error){0}));
  return view;
}

typedef struct {
  int64_t events[EVENT_COUNT], waiters_ns, holders_ns;
} Sums;

static void add_up(const Profile *profile, Sums *sums) {
  for (size_t row = 0; row < profile->costs.count; row++)
    values_add(sums->events, profile_cost_values(profile, row), EVENT_COUNT);
  VEC_EACH (wait, &profile->lock_waits)
    *(wait->flags ? &sums->holders_ns : &sums->waiters_ns) += wait->wait_ns;
}

static void assert_sums(Sums sums, int64_t cpu_ms, int64_t off_cpu_ms, int64_t waiters_ms,
                        int64_t holders_ms) {
  g_assert_cmpint(sums.events[SAMPLES], ==, cpu_ms);
  g_assert_cmpint(sums.events[CPU], ==, cpu_ms * MS);
  g_assert_cmpint(sums.events[OFF_CPU], ==, off_cpu_ms * MS);
  g_assert_cmpint(sums.waiters_ns, ==, waiters_ms * MS);
  g_assert_cmpint(sums.holders_ns, ==, holders_ms * MS);
}

static void test_whole_range_changes_nothing(void) {
  AUTO_PROFILE Profile *profile = new_profile();
  AUTO_VIEW View view = view_between(profile, 0, 800 * MS);
  g_autofree char *before = profile_describe_graph(profile);
  g_autofree char *after = profile_describe_graph(&view.profile);
  g_assert_cmpstr(after, ==, before);
}

static void test_waits_are_clipped(void) {
  AUTO_PROFILE Profile *profile = new_profile();
  AUTO_VIEW View view = view_between(profile, 60 * MS, 350 * MS);
  Sums sums = {0};
  add_up(&view.profile, &sums);
  assert_sums(sums, 40 + 50, 250 + 240 + 40, 240 + 40, 140);
}

static void test_adjacent_ranges_add_up(void) {
  AUTO_PROFILE Profile *profile = new_profile();
  Sums sums = {0};
  for (int64_t from_ns = 0, until_ns; from_ns < 800 * MS; from_ns = until_ns) {
    until_ns = from_ns + g_test_rand_int_range(1, 9 * MS);
    AUTO_VIEW View view = view_between(profile, from_ns, until_ns);
    add_up(&view.profile, &sums);
  }
  assert_sums(sums, 300, 1000, 400, 200);
}

static void test_holders_shrink_with_their_waiters(void) {
  AUTO_PROFILE Profile *profile = new_profile();
  AUTO_VIEW View view = view_of(profile);
  view_keep_threads(&view, (bool[SCENE_THREADS]){[2] = true});
  Sums sums = {0};
  add_up(&view.profile, &sums);
  assert_sums(sums, 0, 100, 100, 50);
  g_assert_cmpuint(view.warnings.count, ==, 1);
}

// `request` is a route and its arguments, as "locks from=1".
static void assert_answer(const char *request, const char *part) {
  AUTO_PROFILE Profile *profile = new_profile();
  g_auto(GStrv) words = g_strsplit_set(request, " =", 0);
  AUTO_VEC Arguments arguments = {0};
  for (char **word = words + 1; *word; word += 2)
    VEC_PUSH(&arguments, (Argument){word[0], word[1]});
  Host host = {.title = STR("test")};
  Session *session = session_new(profile, &host);
  Answer answer = session_answer(session, words[0], &arguments);
  g_auto(GStrv) pieces = g_strsplit_set(g_strdelimit(answer.json, "\"", '\''), " \n", 0);
  g_autofree char *text = g_strjoinv("", pieces);
  profile_files_assert_contains(text, part);
  free(answer.json);
  session_free(session);
}

// A column has 32 levels: g is half of them, and w all.
static void test_columns(void) {
  assert_answer("timeline width=4", "'levels':{'running':'g00g','sleep':'gwwg'}");
  assert_answer("timeline width=4", "'levels':{'running':'0g00','lock':'wg00'}");
  assert_answer("timeline width=4", "'levels':{'lock':'0g00'}");
  assert_answer("timeline width=4", "{'kind':'all','peak':1,'levels':{'running':'gg0g'}}");
  assert_answer("timeline width=2 start=75ms end=275ms", "{'running':'80','sleep':'ow'}");
  assert_answer("timeline width=0", "widthmustbefrom1to");
}

static void test_activity(void) {
  const char *request = "activity row=1 start=90ms end=130ms";
  assert_answer(request, "'states':{'running':0.250,'sleep':0.750}");
  assert_answer(request, "'name':'(sleeping)','object':'[states]','cause':'sleep'");
  assert_answer(request, "'line':2,'own':true}],'lasts':'600ms'");
}

static void test_locks(void) {
  const char *request = "locks from=150ms hide_system=1";
  assert_answer(request, "'name':'table','kind':'mutex','part':1,'thread_count':1,"
                         "'wait':{'value':'150000000'");
  assert_answer(request, "'line':8},'callee':'pthread_mutex_lock','state':'lock'");
  assert_answer(request, "'holders':[{'wait':{'value':'50000000'");
  assert_answer(request, "'holder_unknown':{'value':'100000000'");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/time-range/whole-range-changes-nothing", test_whole_range_changes_nothing);
  g_test_add_func("/time-range/waits-are-clipped", test_waits_are_clipped);
  g_test_add_func("/time-range/adjacent-ranges-add-up", test_adjacent_ranges_add_up);
  g_test_add_func("/time-range/holders-shrink", test_holders_shrink_with_their_waiters);
  g_test_add_func("/time-range/columns", test_columns);
  g_test_add_func("/time-range/activity", test_activity);
  g_test_add_func("/time-range/locks", test_locks);
  return g_test_run();
}
