// A loop whose condition looks for the end of the same data on every round, as in
// `for (i = 0; i < strlen(s); i++)`. Its cost for each call is steady, and quadratic all the same.
#include "analysis/findings/series.h"

static const double LEAST_SHARE = 0.10;
enum { FEWEST_ROUNDS = 100, FEWEST_INSTRUCTIONS = 60 };

static void find(Inquiry *inquiry) {
  SeriesList list = series_find(inquiry);
  for (const Series *call = list.items; call < list.items + list.count; call++) {
    if (!(call->traits & PHASE_IS_OF_CONDITION) || !call->has_same_data ||
        call->share < LEAST_SHARE || call->amount / call->times < FEWEST_INSTRUCTIONS)
      continue;
    const Loop *loop = loop_at(inquiry->loops, call->location);
    if (!loop || loop->iterations / FEWEST_ROUNDS < loop->entries)
      continue;
    Str evidence = str_format(
        inquiry->arena,
        "The loop's condition calls %s %s times. Each call looks for the end of the same memory, "
        "which takes %s instructions on average.",
        inquiry_plain_name(inquiry, call->callee), inquiry_count(inquiry, call->all_times),
        inquiry_count(inquiry, call->amount / call->times));
    inquiry_report(inquiry, (Suspicion){call->location, call->share, .evidence = evidence});
  }
}

const Rule MEASURING_CONDITION_RULE = {
    .kind = "rescan",
    .title = "Rescans the data on every round",
    .remedy = "Find the length once, before the loop, or test for the terminator itself.",
    .find = find,
};
