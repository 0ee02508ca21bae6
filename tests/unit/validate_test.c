#include "model/validate.h"
#include "support/profile_files.h"
#include "support/profile_samples.h"

// Runs `change` on a valid profile named `p`.
#define ASSERT_INVALID(change, cause)                                                              \
  do {                                                                                             \
    AUTO_PROFILE Profile *p = profile_samples_version_1();                                         \
    Error error;                                                                                   \
    g_assert_true(profile_validate(p, &error));                                                    \
    (change);                                                                                      \
    g_assert_false(profile_validate(p, &error));                                                   \
    profile_files_assert_contains(error.message, cause);                                           \
  } while (0)

static void test_ids(void) {
  ASSERT_INVALID(p->creator = p->strings.by_id.count, "profile.creator");
  ASSERT_INVALID(p->functions.items[1].object = 3, "functions.object is 3 in row 1");
  ASSERT_INVALID(p->locations.items[4].inlined = 3, "locations.inlined");
  ASSERT_INVALID(p->threads.items[0].part = 2, "threads.part");
  ASSERT_INVALID(p->costs.items[3].thread = 2, "costs.thread");
  ASSERT_INVALID(p->calls.items[0].callee = 4, "calls.callee");
  ASSERT_INVALID(p->jumps.items[0].to = 5, "jumps.to");
  ASSERT_INVALID(p->code.items[0].function = 4, "code.function");
  ASSERT_INVALID(p->warnings.items[0] = UINT32_MAX, "warnings.text");
}

static void test_shape(void) {
  ASSERT_INVALID(p->locations.items[0].line = 1, "first row of locations");
  ASSERT_INVALID(p->inlines.items[1].parent = 1, "after its parent");
  ASSERT_INVALID(p->locations.items[1].instruction_class = 16, "class 16");
  ASSERT_INVALID(p->code.items[0].address = UINT64_MAX - 3, "last address");
  ASSERT_INVALID(p->call_values.count--, "5 calls of 2 events have 9 values");
  ASSERT_INVALID(p->events.items[1].name = p->events.items[0].name, "two events are named Ir");
  ASSERT_INVALID(p->events.items[1].name = STRING_EMPTY, "no name");
  ASSERT_INVALID(p->events.items[1].decimals = 19, "decimals");
}

static void test_figures(void) {
  ASSERT_INVALID(p->calls.items[1].count = -1, "calls");
  ASSERT_INVALID(p->calls.items[1].recursive_count = 11, "11 of 10 calls");
  ASSERT_INVALID(p->calls.items[1].count = INT64_MAX, "number of calls overflows");
  ASSERT_INVALID(p->jumps.items[0].taken = 31, "31 times out of 30");
  ASSERT_INVALID(p->cost_values.items[1] = INT64_MIN, "wait overflows");
  ASSERT_INVALID(p->call_values.items[0] = INT64_MAX, "Ir overflows");
  // These two cancel, but a sum of only one of them and another row would not fit.
  ASSERT_INVALID((p->cost_values.items[0] = INT64_MAX, p->cost_values.items[2] = -INT64_MAX),
                 "Ir overflows");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/validate/ids", test_ids);
  g_test_add_func("/validate/shape", test_shape);
  g_test_add_func("/validate/figures", test_figures);
  return g_test_run();
}
