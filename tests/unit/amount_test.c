// Times and sizes as they are shown.
#include "base/amount.h"
#include "base/memory.h"

#include <glib.h>

static void test_amounts(void) {
  static const struct {
    int64_t value;
    uint32_t decimals;
    const char *unit, *text;
  } CASES[] = {
      {0, 0, "ns", "0"},
      {999, 0, "ns", "999 ns"},
      {1000, 0, "nanoseconds", "1.00 µs"},
      {43333329, 0, "ns", "43.3 ms"},
      {99960000, 0, "ns", "100 ms"},
      {999999999, 0, "ns", "1.00 s"},
      {-1250, 0, "milliseconds", "-1.25 s"},
      {25, 3, "seconds", "25.0 ms"},
      {7200, 0, "s", "7,200 s"},
      {1, 0, "bytes", "1 B"},
      {1023, 0, "bytes", "1,023 B"},
      {1536, 0, "bytes", "1.50 KiB"},
      {72704, 0, "byte", "71.0 KiB"},
      {INT64_MAX, 0, "bytes", "8,192 PiB"},
      {1234567, 1, "samples", "123,456.7"},
      {1234567, 0, "", "1,234,567"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Decimal text = amount_text(CASES[i].value, CASES[i].decimals, str_from(CASES[i].unit));
    g_assert_cmpstr(text.text, ==, CASES[i].text);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/amount/text", test_amounts);
  return g_test_run();
}
