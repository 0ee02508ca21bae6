// A loop that spends much of its cost copying blocks that are more than a few words long.
#include "analysis/findings/burdens.h"
#include "analysis/findings/routines.h"

static const double LEAST_SHARE = 0.10, LEAST_PART_OF_LOOP = 0.4;
// A copy of under 128 bytes takes glibc about 20 instructions.
enum { LEAST_COPIES = 100, LEAST_COST_OF_A_COPY = 40 };

static void find(Inquiry *inquiry) {
  if (routines_share(inquiry, ROUTINE_COPIES) < LEAST_SHARE)
    return;
  Burdens burdens = burdens_find(inquiry, routines_blame(inquiry, ROUTINE_COPIES, ROUTINE_COPIES));
  for (const Burden *burden = burdens.items; burden < burdens.items + burdens.count; burden++) {
    double part = burden->share / burden->loop_share;
    if (burden->share < LEAST_SHARE || part < LEAST_PART_OF_LOOP || burden->count < LEAST_COPIES ||
        burden->share < inquiry_share_of_count(inquiry, burden->count * LEAST_COST_OF_A_COPY))
      continue;
    Str evidence =
        str_format(inquiry->arena, "Copying takes %s of %s, which makes %s%s copies.",
                   inquiry_percent(inquiry, part), burden_loop_name(inquiry, burden),
                   burden->is_estimate ? "about " : "", inquiry_count(inquiry, burden->count));
    inquiry_report(inquiry, (Suspicion){burden->place.location, burden->share, burden->is_estimate,
                                        .evidence = evidence});
  }
}

const Rule COPYING_RULE = {
    .kind = "copying",
    .title = "Copying dominates a loop",
    .remedy = "Pass by reference or pointer, move or swap instead of copying, and append in place. "
              "To take from the front of an array, keep an index or use a deque.",
    .find = find,
};
