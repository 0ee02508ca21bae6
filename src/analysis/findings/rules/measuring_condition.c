// A loop whose condition looks for the end of the same data on every round, as in
// `for (i = 0; i < strlen(s); i++)`. Its cost for each call is steady, and quadratic all the same.
#include "analysis/findings/series.h"

static const double LEAST_SHARE = 0.10;
enum { FEWEST_ROUNDS = 100, FEWEST_INSTRUCTIONS = 60, LONGEST_CONDITION = 8 };

static bool leaves(Inquiry *inquiry, const Loop *loop, LocationId branch) {
  BUCKET_EACH (row, &graph_index(inquiry->graph)->jumps, loop->function) {
    const Jump *jump = &inquiry->profile->jumps.items[*row];
    if (jump->from == branch && !loop_holds(loop, loop_at(inquiry->loops, jump->to)))
      return true;
    if (jump->from == branch && jump->taken < jump->executed)
      return !loop_holds(loop, loop_at(inquiry->loops, branch + 1));
  }
  return false;
}

static bool is_in_condition(Inquiry *inquiry, const Loop *loop, LocationId call) {
  const Profile *profile = inquiry->profile;
  for (LocationId id = call + 1; id <= call + LONGEST_CONDITION && id + 1 < profile->locations.count;
       id++)
    if (profile->locations.items[id].instruction_class == INSTRUCTION_CONDITIONAL_JUMP)
      return leaves(inquiry, loop, id);
  return false;
}

static void find(Inquiry *inquiry) {
  SeriesList list = series_find(inquiry);
  const Profile *profile = inquiry->profile;
  for (const Series *call = list.items; call < list.items + list.count; call++) {
    if (!call->callee || !(call->traits & SCAN_SEEKS_END) || !series_has_same_data(call) ||
        call->share < LEAST_SHARE || call->amount / call->times < FEWEST_INSTRUCTIONS)
      continue;
    const Loop *loop = loop_at(inquiry->loops, call->location);
    if (!loop || loop->iterations / FEWEST_ROUNDS < loop->entries ||
        !is_in_condition(inquiry, loop, call->location))
      continue;
    Str evidence = str_format(
        inquiry->arena,
        "The loop's condition calls %s %s times. Each call looks for the end of the same memory, "
        "which takes %s instructions on average.",
        profile_string(profile, profile->functions.items[call->callee].name).data,
        inquiry_count(inquiry, call->times), inquiry_count(inquiry, call->amount / call->times));
    inquiry_report(inquiry, (Suspicion){call->location, call->share, .evidence = evidence});
  }
}

const Rule MEASURING_CONDITION_RULE = {
    .kind = "rescan",
    .title = "Rescans the data on every round",
    .remedy = "Find the length once, before the loop, or test for the terminator itself.",
    .find = find,
};
