// A line whose conditional jumps the simulated predictor often gets wrong.
#include "analysis/findings/blame.h"
#include "analysis/findings/regions.h"

static const double LEAST_SHARE = 0.05; // Of the mispredictions alone.
static const double LEAST_RATE = 0.25;  // Tossing a coin gives a half.
enum { LEAST_MISPREDICTIONS = 10000 };

static void find(Inquiry *inquiry) {
  EventId jumps, misses;
  if (!inquiry_counts_instructions(inquiry) || !inquiry_event(inquiry, "Bc", &jumps) ||
      !inquiry_event(inquiry, "Bcm", &misses))
    return;
  Ledger *ledger = ledger_new(inquiry);
  Regions regions = regions_hot(inquiry);
  for (const Region *region = regions.items; region < regions.items + regions.count; region++)
    for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
         step++) {
      double missed = (double)step->values[misses], run = (double)step->values[jumps];
      if (run && missed >= LEAST_RATE * run && step_is_users(inquiry, step))
        ledger_add(ledger, step->location,
                   inquiry_share_of_count(inquiry, MISPREDICTION_CYCLES * missed), run);
    }
  Blames blames = ledger_settle(ledger);
  for (size_t i = 0; i < blames.count && i < MOST_FINDINGS; i++) {
    Blame line = blames_at(blames, &blames.items[i].place);
    double missed = line.share / inquiry_share_of_count(inquiry, MISPREDICTION_CYCLES);
    if (line.share < LEAST_SHARE || missed < LEAST_MISPREDICTIONS)
      continue;
    Str evidence = str_format(
        inquiry->arena,
        "The simulated predictor gets %s of %s jumps here wrong. A real one may do better if "
        "they follow a pattern.",
        inquiry_percent(inquiry, missed / line.count), inquiry_count(inquiry, line.count));
    inquiry_report(inquiry, (Suspicion){line.place.location, line.share, .evidence = evidence});
  }
}

const Rule BRANCH_RULE = {
    .kind = "unpredictable-branch",
    .title = "An unpredictable branch",
    .remedy = "Compute the result without a branch, by arithmetic or a table, or sort or partition "
              "the data first.",
    .find = find,
};
