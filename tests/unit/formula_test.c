#include "query/formula.h"
#include "support/profile_files.h"

static const int64_t VALUES[] = {1000, 30, 250};

// Ir, "cpu-clock:u" and ms, the last with two decimals.
static Measures known_measures(void) {
  static const Term terms[] = {{0, 1}, {1, 1}, {2, 1}};
  Measures measures = {0};
  VEC_PUSH(&measures, (Measure){.name = STR("Ir"), .sum = {&terms[0], 1, 0}});
  VEC_PUSH(&measures, (Measure){.name = STR("cpu-clock:u"), .sum = {&terms[1], 1, 0}});
  VEC_PUSH(&measures, (Measure){.name = STR("ms"), .sum = {&terms[2], 1, 2}});
  return measures;
}

static void test_values(void) {
  static const struct {
    const char *definition;
    int64_t value;
    uint32_t decimals;
  } cases[] = {
      {"A = Ir + 10 cpu-clock:u", 1300, 0},
      {" B=Ir*2-3*cpu-clock:u ", 1910, 0},
      {"C = -(A - B) * 2", 1220, 0},
      {"D = Ir + ms", 100250, 2},
      {"E = 100 * (Ir + A) / (B + cpu-clock:u)", 1185567, RATIO_DECIMALS},
      {"F = Ir / ms", 4000000, RATIO_DECIMALS},
  };
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Measures measures = known_measures();
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Error error;
    g_assert_true(formula_define(&arena, str_from(cases[i].definition), VALUES, &measures, &error));
    const Measure *measure = &measures.items[measures.count - 1];
    g_assert_cmpint(measure_value(measure, VALUES), ==, cases[i].value);
    g_assert_cmpuint(measure_decimals(measure), ==, cases[i].decimals);
  }
  g_assert_false(measure_is_defined(formula_find(&measures, STR("F")), (int64_t[]){1, 1, 0}));
}

static void test_faults(void) {
  static const char *const cases[][2] = {
      {"Ir + 1", "NAME = FORMULA"},
      {"Ir = ms", "already an event named Ir"},
      {"A =", "name of an event at the end"},
      {"A = Irx", "name of an event at 'Irx'"},
      {"A = 0.5 * Ir", "whole number at '0.5"},
      {"A = Ir * ms", "whole number at 'ms'"},
      {"A = (Ir", "')' at the end"},
      {"A = Ir + ms / Ir", "in brackets"},
      {"A = Ir / ms + Ir", "nothing after the divisor"},
      {"A = Rate + Ir", "Rate is a ratio"},
      {"A = 99999999999999999999 Ir", "factor does not fit"},
      {"A = 9999999999999999 Ir", "total does not fit"},
      {"A = (((((((((((((((((Ir)))))))))))))))))", "nest over 16"},
  };
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Measures measures = known_measures();
  Error error;
  g_assert_true(formula_define(&arena, STR("Rate = ms / Ir"), VALUES, &measures, &error));
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_assert_false(formula_define(&arena, str_from(cases[i][0]), VALUES, &measures, &error));
    profile_files_assert_contains(error.message, cases[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/formula/values", test_values);
  g_test_add_func("/formula/faults", test_faults);
  return g_test_run();
}
