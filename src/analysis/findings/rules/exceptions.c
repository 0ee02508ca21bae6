// Exceptions that are thrown so often that unwinding is much of the run.
#include "analysis/findings/routines.h"

static const double LEAST_SHARE = 0.10;
enum { LEAST_THROWS = 100 };

static double sum_shares(Blames blames) {
  double sum = 0;
  for (size_t i = 0; i < blames.count; i++)
    sum += blames.items[i].share;
  return sum;
}

static void find(Inquiry *inquiry) {
  const uint8_t unwinder = ROUTINE_THROWS | ROUTINE_UNWINDS;
  if (routines_share(inquiry, unwinder) < LEAST_SHARE)
    return;
  Blames throws = routines_blame(inquiry, ROUTINE_THROWS, unwinder);
  // What follows the destructors on the way is shared out among the throws.
  double resumed = sum_shares(routines_blame(inquiry, ROUTINE_UNWINDS, unwinder));
  double scale = 1 + resumed / sum_shares(throws);
  for (size_t i = 0; i < throws.count && i < MOST_FINDINGS; i++) {
    Blame line = blames_at(throws, &throws.items[i].place);
    double share = line.share * scale;
    if (share < LEAST_SHARE || line.count < LEAST_THROWS)
      continue;
    bool is_estimate = line.is_estimate || (resumed > 0 && throws.count > 1);
    double each = share / line.count / inquiry_share_of_count(inquiry, 1);
    Str evidence = str_format(
        inquiry->arena, "%s%s exceptions start here, and unwinding the stack costs %s %s for each.",
        line.is_estimate ? "About " : "", inquiry_count(inquiry, line.count),
        inquiry_count(inquiry, each), inquiry_whole(inquiry).data);
    inquiry_report(inquiry,
                   (Suspicion){line.place.location, share, is_estimate, .evidence = evidence});
  }
}

const Rule EXCEPTIONS_RULE = {
    .kind = "exceptions",
    .title = "Exceptions as control flow",
    .remedy = "Test for the expected case first, or return it as a value such as an optional or "
              "an error code. Keep exceptions for what is rare.",
    .find = find,
};
