// Code that keeps its variables in the stack frame while registers lie idle. An optimiser spills
// only when it has run out of them, so this shape tells, whatever the compiler and its debug data.

#include "analysis/findings/regions.h"
#include "base/memory.h"

static const double LEAST_SHARE = 0.20, LEAST_FUNCTION_SHARE = 0.001;
static const double LEAST_PART_OF_OBJECT = 0.5; // Of the instructions that are described.
static const double MOST_SPARE_REGISTER_USE = 0.12;
enum { LEAST_INSTRUCTIONS = 100000 };

// gcc and clang address such a frame by its pointer. rustc uses the stack pointer, as optimised
// code does for whatever has its address taken, so that takes more to convince.
static const struct {
  FormFlag way;
  double least_use;
  size_t least_slots;
} FRAMES[] = {{FORM_BY_FRAME_POINTER, 0.20, 2}, {FORM_BY_STACK_POINTER, 0.40, 4}};

typedef struct {
  double described, unoptimised, frame_accesses, share;
  size_t functions;
  LocationId hottest; // The entry of the costliest such function.
  double hottest_share;
} Tally;

// Returns how many instructions used the frame, or 0 if it looks optimised.
static double count_frame_accesses(Steps steps, double described) {
  for (size_t i = 0; i < COUNT_OF(FRAMES); i++) {
    AUTO_MAP Map slots = {0};
    double accesses = 0, spare = 0;
    for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
      uint32_t flags = step->form ? step->form->flags : 0;
      if (flags & FORM_USES_SPARE_REGISTER)
        spare += (double)step->values[0];
      if (flags & FRAMES[i].way) {
        accesses += (double)step->values[0];
        map_slot(&slots, (MapKey){step->form->offset, 0});
      }
    }
    if (spare <= MOST_SPARE_REGISTER_USE * described &&
        accesses >= FRAMES[i].least_use * described && slots.count >= FRAMES[i].least_slots)
      return accesses;
  }
  return 0;
}

static void examine(Inquiry *inquiry, FunctionId function, double share, Tally *tally) {
  Steps steps = regions_steps_of(inquiry, function);
  double described = 0;
  for (const Step *step = steps.items; step < steps.items + steps.count; step++)
    described += step->form ? (double)step->values[0] : 0;
  tally->described += described;
  double accesses = described ? count_frame_accesses(steps, described) : 0;
  if (!accesses)
    return;
  tally->functions++;
  tally->unoptimised += described;
  tally->frame_accesses += accesses;
  tally->share += share;
  if (share > tally->hottest_share) {
    tally->hottest = steps.items[0].location;
    tally->hottest_share = share;
  }
}

static void find(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  if (!profile->forms.count || !inquiry_counts_instructions(inquiry))
    return;
  Tally *tallies = arena_new(inquiry->arena, profile->objects.count, sizeof *tallies);
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    double share = inquiry_share(inquiry, graph_self(inquiry->graph, id));
    if (share >= LEAST_FUNCTION_SHARE)
      examine(inquiry, id, share, &tallies[profile->functions.items[id].object]);
  }
  for (const Tally *tally = tallies; tally < tallies + profile->objects.count; tally++) {
    if (tally->share < LEAST_SHARE || tally->unoptimised < LEAST_INSTRUCTIONS ||
        tally->unoptimised < LEAST_PART_OF_OBJECT * tally->described)
      continue;
    Str evidence = str_format(
        inquiry->arena,
        "In %zu costly function%s, %s of the instructions go to the stack frame for a variable "
        "while registers lie idle, as at -O0.",
        tally->functions, tally->functions == 1 ? "" : "s",
        inquiry_percent(inquiry, tally->frame_accesses / tally->unoptimised));
    inquiry_report(inquiry, (Suspicion){tally->hottest, tally->share, .evidence = evidence});
  }
}

const Rule UNOPTIMISED_RULE = {
    .kind = "unoptimised",
    .title = "Built without optimisation",
    .remedy =
        "Build with -O2 -g, or cargo's --release, and measure again before changing any code.",
    .is_of_whole_run = true,
    .find = find,
};
