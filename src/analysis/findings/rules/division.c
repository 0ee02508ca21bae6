// Divisions that lie so close together that they set the pace. Each counts as one instruction,
// but takes as long as twenty or so others.
#include "analysis/findings/regions.h"

static const double LEAST_SHARE = 0.10;
enum { MOST_INSTRUCTIONS_APART = 20, LEAST_DIVISIONS = 10000 };

static const char FLOAT_REMEDY[] =
    "If the divisor stays the same, work out its reciprocal once and multiply. Compare squares "
    "instead of taking roots. Either may change the last digits.";

static void examine(Inquiry *inquiry, const Region *region) {
  double divisions = 0;
  const Step *most_run = NULL;
  for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
       step++) {
    InstructionClass class = step_class(inquiry, step);
    if (class != INSTRUCTION_DIVISION && class != INSTRUCTION_SCALAR_DIVISION &&
        class != INSTRUCTION_VECTOR_DIVISION)
      continue;
    if (!step_is_users(inquiry, step))
      continue;
    divisions += (double)step->values[0];
    if (!most_run || step->values[0] > most_run->values[0])
      most_run = step;
  }
  if (!most_run || divisions < LEAST_DIVISIONS ||
      region->instructions > divisions * MOST_INSTRUCTIONS_APART)
    return;
  bool is_integer = step_class(inquiry, most_run) == INSTRUCTION_DIVISION;
  Str evidence = str_format(
      inquiry->arena,
      "One instruction in %.0f of %s is %s, %s in all, and each takes many times longer than "
      "an addition.",
      region->instructions / divisions, region_name(inquiry, region),
      is_integer ? "an integer division or remainder" : "a division or square root",
      inquiry_count(inquiry, divisions));
  inquiry_report(inquiry, (Suspicion){most_run->location, region->share, .evidence = evidence,
                                      .remedy = is_integer ? NULL : FLOAT_REMEDY});
}

static void find(Inquiry *inquiry) {
  if (!inquiry_counts_instructions(inquiry))
    return;
  Regions regions = regions_hot(inquiry);
  for (size_t i = 0; i < regions.count; i++)
    if (regions.items[i].share >= LEAST_SHARE)
      examine(inquiry, &regions.items[i]);
}

const Rule DIVISION_RULE = {
    .kind = "division",
    .title = "Hot division",
    .remedy = "Make the divisor a constant or a power of two, or wrap a counter with a comparison. "
              "For a divisor that stays the same, multiply by a precomputed inverse.",
    .find = find,
};
