// Names, patterns, numbers and UTF-8, as the reports take them apart and print them.
#include "base/decimal.h"
#include "base/utf8.h"
#include "query/names.h"
#include "query/pattern.h"
#include "terminal/terminal.h"

#include <glib.h>

static void assert_text(Str actual, const char *expected) {
  g_autofree char *copy = g_strndup(actual.data, actual.size);
  g_assert_cmpstr(copy, ==, expected);
}

static void test_classes(void) {
  static const char *const cases[][2] = {
      {"main", ""},
      {"a::B<c::D>::f<e::F>", "a::B<c::D>"},
      {"Vec::operator<<", "Vec"},
      {"Ptr::operator->", "Ptr"},
      {"Box::operator std::string", "Box"},
      {"operators::add", "operators"},
      {"main::{lambda(a::B)#1}::operator()", "main::{lambda(a::B)#1}"},
      {"<T as core::fmt::Debug>::fmt", "<T as core::fmt::Debug>"},
      {"mem::swap::<shop::Index>", "mem"},
      {"Cart->add", "Cart"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_text(name_class(str_from(cases[i][0])), cases[i][1]);
}

static void test_templates(void) {
  AUTO_ARENA Arena arena = {0};
  assert_text(name_replace_templates(&arena, STR("a<b<c>>::f<int>"), STR("")), "a::f");
  assert_text(name_replace_templates(&arena, STR("mem::swap::<u8>"), STR("")), "mem::swap");
  assert_text(name_replace_templates(&arena, STR("a<b>::operator<"), STR("")), "a::operator<");
  assert_text(name_replace_templates(&arena, STR("<a<b> as c>::f<d>"), STR("<...>")),
              "<a<...> as c>::f<...>");
}

static void test_patterns(void) {
  g_assert_true(pattern_matches(STR("a*b?d*"), STR("abxbcd")));
  g_assert_false(pattern_matches(STR("a*b"), STR("abc")));
  g_assert_true(pattern_matches(STR("*operator[]"), STR("V::operator[]")));
  g_assert_true(pattern_finds(STR("operator*"), STR("V::operator*")));
}

static void test_decimals(void) {
  g_assert_cmpstr(decimal_plain(0, 0).text, ==, "0");
  g_assert_cmpstr(decimal_plain(-5, 3).text, ==, "-0.005");
  g_assert_cmpstr(decimal_grouped(100000050, 2).text, ==, "1,000,000.50");
  g_assert_cmpstr(decimal_grouped(INT64_MIN, 0).text, ==, "-9,223,372,036,854,775,808");
  g_assert_cmpstr(decimal_grouped(INT64_MAX, 18).text, ==, "9.223372036854775807");
}

static void test_utf8_agrees_with_glib(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 200000; i++) {
    char bytes[4] = {(char)g_rand_int_range(random, 1, 0x100)};
    for (size_t at = 1; at < sizeof bytes; at++)
      bytes[at] = (char)g_rand_int_range(random, 0x78, 0xc8);
    Str text = {bytes, (size_t)g_rand_int_range(random, 1, sizeof bytes + 1)};
    gunichar expected = g_utf8_get_char_validated(text.data, (gssize)text.size);
    g_assert_cmphex(utf8_next(&text), ==, MIN(expected, UTF8_INVALID));
  }
}

static void test_widths(void) {
  AUTO_ARENA Arena arena = {0};
  g_assert_cmpuint(terminal_width(STR("e\u0301関")), ==, 3);
  assert_text(terminal_head(STR("a関数"), 4), "a関");
  assert_text(terminal_tail(STR("a関数"), 3), "数");
  assert_text(terminal_clean(&arena, STR("関\tb\x7f")), "関  b\\x7f");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/text/classes", test_classes);
  g_test_add_func("/text/templates", test_templates);
  g_test_add_func("/text/patterns", test_patterns);
  g_test_add_func("/text/decimals", test_decimals);
  g_test_add_func("/text/utf8", test_utf8_agrees_with_glib);
  g_test_add_func("/text/widths", test_widths);
  return g_test_run();
}
