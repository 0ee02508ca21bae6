// A long inner loop of floating-point arithmetic that takes one number at a time.
#include "analysis/findings/blame.h"
#include "analysis/findings/regions.h"

static const double LEAST_SHARE = 0.10;
static const double LEAST_ARITHMETIC = 0.15; // Of its instructions, those of its calls included.
// For each scalar operation. gcc may multiply in pairs, and still add the products one by one.
static const double MOST_PACKED = 0.6;
enum { LEAST_TRIPS = 16, LEAST_OPERATIONS = 10000 };

// The line with the most arithmetic, which is the loop's work rather than its `for`.
static LocationId find_busiest(Inquiry *inquiry, const Region *region) {
  Ledger *ledger = ledger_new(inquiry);
  for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
       step++)
    if (step_class(inquiry, step) == INSTRUCTION_SCALAR_FLOAT)
      ledger_add(ledger, step->location, inquiry_share(inquiry, step->values), 0);
  Blames blames = ledger_settle(ledger);
  return blames.count ? blames.items[0].place.location : region->loop->header;
}

static void examine(Inquiry *inquiry, const Region *region) {
  const Loop *loop = region->loop;
  double scalar = (double)(loop->classes[INSTRUCTION_SCALAR_FLOAT] +
                           loop->classes[INSTRUCTION_SCALAR_DIVISION]);
  double packed = (double)(loop->classes[INSTRUCTION_VECTOR_FLOAT] +
                           loop->classes[INSTRUCTION_VECTOR_DIVISION]);
  double trips = loop->entries ? (double)loop->iterations / (double)loop->entries : 0;
  if (scalar < LEAST_OPERATIONS || scalar < LEAST_ARITHMETIC * region->instructions ||
      packed > MOST_PACKED * scalar || trips < LEAST_TRIPS)
    return;
  Str evidence =
      str_format(inquiry->arena,
                 "In %s, which goes round %s times at a stretch, %s of the instructions do "
                 "arithmetic on one number and %s on several.",
                 region_name(inquiry, region), inquiry_count(inquiry, trips),
                 inquiry_percent(inquiry, scalar / region->instructions),
                 packed ? inquiry_percent(inquiry, packed / region->instructions) : "none");
  inquiry_report(inquiry,
                 (Suspicion){find_busiest(inquiry, region), region->share, .evidence = evidence});
}

static void find(Inquiry *inquiry) {
  if (!inquiry_counts_instructions(inquiry))
    return;
  Regions regions = regions_hot(inquiry);
  for (const Region *region = regions.items; region < regions.items + regions.count; region++)
    if (region->share >= LEAST_SHARE && region->loop && !region->loop->descendant_count)
      examine(inquiry, region);
}

const Rule SCALAR_FLOAT_RULE = {
    .kind = "scalar-float",
    .title = "A scalar floating-point loop",
    .remedy =
        "If its rounds do not depend on each other, build with -O3 and tell the compiler that "
        "the arrays do not overlap (restrict). A sum also needs leave to reorder it: several "
        "accumulators, omp simd or -ffast-math.",
    .find = find,
};
