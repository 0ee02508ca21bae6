// The intervals of `quern bench`. Each expected value is worked out beside it.
#include "base/memory.h"
#include "bench/rounds.h"

#include <glib.h>

static const Gauge NO_FLOOR = {.name = "test"};

#define RUNS(...) runs_of((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static Runs runs_of(const int64_t *values, size_t count) {
  Runs runs = {0};
  for (size_t i = 0; i < count; i++)
    runs_add(&runs, values[i]);
  return runs;
}

// The series' least are 98,000 to 102,000. Their variance is 2.5 million, so the mean's standard
// error is 707.1, and t for four degrees of freedom is 4.604.
static void test_a_slow_spell_does_not_count(void) {
  Runs runs = RUNS(150000, 160000, 100000, 101000, 102000, 98000, 99000, 170000, 180000, 190000);
  g_assert_cmpint(runs_value(&runs), ==, 100000);
  g_assert_cmpint(runs_error(&runs), ==, 3256);
}

// Two such sets have a standard error of 1,000, and eight degrees of freedom: t is 3.355.
static void test_welch(void) {
  Runs base = RUNS(98000, 99000, 100000, 101000, 102000);
  Runs near = RUNS(101300, 102300, 103300, 104300, 105300);
  Runs far = RUNS(101400, 102400, 103400, 104400, 105400);
  g_assert_false(difference_is_clear(runs_compare(&NO_FLOOR, &base, &near)));
  g_assert_true(difference_is_clear(runs_compare(&NO_FLOOR, &base, &far)));
  Runs exact = RUNS(5);
  g_assert_cmpint(runs_compare(&NO_FLOOR, &base, &exact).noise, ==, 3255);
}

static void test_floors(void) {
  Runs second = RUNS(1000000000), microsecond = RUNS(1000);
  g_assert_cmpint(runs_error(&second), ==, 0);
  g_assert_cmpint(runs_compare(&GAUGES[GAUGE_WALL], &second, &second).noise, ==, 40000000);
  g_assert_cmpint(runs_compare(&GAUGES[GAUGE_WALL], &microsecond, &second).noise, ==, 300000);
  g_assert_cmpint(runs_compare(&GAUGES[GAUGE_INSTRUCTIONS], &second, &second).noise, ==, 1000000);
}

// The machine is a quarter slower, and half of the time is on the processor: 12.5% is explained.
static void test_pace(void) {
  Runs base = RUNS(1000), slower = RUNS(1120), faster = RUNS(990);
  base.pace_ns = 400;
  base.busy_ns = 500;
  slower.pace_ns = faster.pace_ns = 500;
  g_assert_cmpint(runs_compare(&NO_FLOOR, &base, &slower).noise, ==, 125);
  g_assert_cmpint(runs_compare(&NO_FLOOR, &base, &faster).noise, ==, 0);
}

static void test_rounds(void) {
  const Gauge gauge = {.name = "test", .least_share = 0.04};
  Score base = {0}, score = {0};
  rounds_keep(&base, &(Runs){{1300}, 1, .pace_ns = 140, 1300});
  rounds_keep(&base, &(Runs){{1000}, 1, .pace_ns = 100, 1000});
  g_assert_cmpint(runs_value(&base.runs), ==, 1000);

  // One slow round proves nothing, and the next finds its match in the baseline's slow spell.
  Tally tally = {0};
  rounds_compare(&tally, &gauge, &base, &(Runs){{1100}, 1, .pace_ns = 100, 1100}, &score);
  g_assert_false(tally.is_settled);
  rounds_compare(&tally, &gauge, &base, &(Runs){{1305}, 1, .pace_ns = 141, 1305}, &score);
  g_assert_true(tally.is_settled);
  g_assert_cmpint(runs_value(&score.base), ==, 1300);
  g_assert_cmpint(runs_value(&score.runs), ==, 1305);

  tally = (Tally){0};
  int rounds = 0;
  for (; !tally.is_settled; rounds++)
    rounds_compare(&tally, &gauge, &base, &(Runs){{1100}, 1, .pace_ns = 100, 1100}, &score);
  g_assert_cmpint(rounds, ==, 3);
  g_assert_true(difference_is_clear(runs_compare(&gauge, &score.base, &score.runs)));
}

// With both sides drawn from one skewed law, about one comparison in a hundred may seem clear.
static void test_false_alarms(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  int alarms = 0;
  for (int trial = 0; trial < 10000; trial++) {
    Runs sides[SIDE_COUNT] = {0};
    for (int run = 0; run < 40; run++)
      runs_add(&sides[run % 2], 100000 + g_rand_int_range(random, 0, 50000));
    alarms += difference_is_clear(runs_compare(&NO_FLOOR, &sides[0], &sides[1]));
  }
  g_assert_cmpint(alarms, >, 0);
  g_assert_cmpint(alarms, <=, 100);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/statistics/a-slow-spell-does-not-count", test_a_slow_spell_does_not_count);
  g_test_add_func("/statistics/welch", test_welch);
  g_test_add_func("/statistics/floors", test_floors);
  g_test_add_func("/statistics/pace", test_pace);
  g_test_add_func("/statistics/rounds", test_rounds);
  g_test_add_func("/statistics/false-alarms", test_false_alarms);
  return g_test_run();
}
