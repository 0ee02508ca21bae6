// Code that keeps its variables in the stack frame while registers lie idle. An optimiser spills
// only when it has run out of them, so this shape tells, whatever the compiler. Only `volatile`
// variables look the same, and there debug data may know better.

#include "analysis/findings/regions.h"

static const double LEAST_SHARE = 0.10, LEAST_FUNCTION_SHARE = 0.001;
// Of an object's described instructions: those in functions that fit, and in those that prove it.
static const double LEAST_FITTING = 0.6, LEAST_PROVING = 0.1;
static const double MOST_SPARE_REGISTER_USE = 0.25;
enum { LEAST_INSTRUCTIONS = 100000, MANY_CALLS = 1000 };

// gcc and clang then keep a frame pointer. rustc does not, and optimised code also uses the stack
// pointer for whatever has its address taken, so that takes more to convince.
static const double FRAME_USE_PROVES = 0.10, STACK_USE_FITS = 0.15, STACK_USE_PROVES = 0.40;
enum { FRAME_SLOTS_PROVE = 2, STACK_SLOTS_PROVE = 4 };

typedef struct {
  double described, frame_accesses, spare_register_uses; // Instructions.
  size_t slots;
  bool has_frame_pointer;
  bool branches_on_slot;
} Shape;

typedef struct {
  double described, fitting, proving, frame_accesses, share;
  size_t functions;
  LocationId hottest; // The entry of the costliest function that proves it.
  double hottest_share;
} Tally;

static Shape measure_shape(const Inquiry *inquiry, Steps steps) {
  AUTO_MAP Map slots = {0};
  Shape shape = {0};
  for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
    if (!step->form)
      continue;
    double runs = (double)step->values[0];
    shape.described += runs;
    shape.has_frame_pointer = step->form->flags & FORM_HAS_FRAME_POINTER;
    shape.spare_register_uses += step->form->flags & FORM_USES_SPARE_REGISTER ? runs : 0;
    if (step->form->flags & FORM_IS_IN_FRAME) {
      shape.frame_accesses += runs;
      shape.branches_on_slot |= !(step->form->flags & FORM_WRITES) &&
                                step + 1 < steps.items + steps.count &&
                                step_class(inquiry, step + 1) == INSTRUCTION_CONDITIONAL_JUMP;
      map_slot(&slots, (MapKey){step->form->offset, 0});
    }
  }
  shape.slots = slots.count;
  return shape;
}

static bool fits(Shape shape) {
  return shape.described &&
         shape.spare_register_uses <= MOST_SPARE_REGISTER_USE * shape.described &&
         (shape.has_frame_pointer || shape.frame_accesses >= STACK_USE_FITS * shape.described);
}

// One slot may be a volatile sum, unless it is a loop's counter or an often called function's
// parameter.
static bool proves(Shape shape, int64_t calls) {
  if (shape.frame_accesses < shape.spare_register_uses)
    return false;
  if (shape.has_frame_pointer)
    return shape.frame_accesses >= FRAME_USE_PROVES * shape.described &&
           (shape.slots >= FRAME_SLOTS_PROVE || shape.branches_on_slot || calls >= MANY_CALLS);
  return shape.frame_accesses >= STACK_USE_PROVES * shape.described &&
         shape.slots >= STACK_SLOTS_PROVE && shape.spare_register_uses < shape.frame_accesses / 4;
}

static void examine(Inquiry *inquiry, FunctionId function, double share, Tally *tally) {
  Steps steps = regions_steps_of(inquiry, function);
  Shape shape = measure_shape(inquiry, steps);
  tally->described += shape.described;
  if (!fits(shape))
    return;
  tally->functions++;
  tally->fitting += shape.described;
  tally->frame_accesses += shape.frame_accesses;
  tally->share += share;
  if (!proves(shape, inquiry->graph->calls[function]))
    return;
  tally->proving += shape.described;
  if (share > tally->hottest_share) {
    tally->hottest = steps.items[0].location;
    tally->hottest_share = share;
  }
}

// By object. This spares the look at each function of an optimised one.
static bool *find_suspects(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  double *room = arena_new(inquiry->arena, profile->objects.count, sizeof *room);
  VEC_EACH (form, &profile->forms) {
    FunctionId function = profile->locations.items[form->location].function;
    room[profile->functions.items[function].object] +=
        MOST_SPARE_REGISTER_USE - (form->flags & FORM_USES_SPARE_REGISTER ? 1 : 0);
  }
  bool *suspects = arena_new(inquiry->arena, profile->objects.count, sizeof *suspects);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    suspects[id] = room[id] > 0 && !(profile->objects.items[id].flags & OBJECT_IS_OPTIMISED);
  return suspects;
}

static void find(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  if (!profile->forms.count || !inquiry_counts_instructions(inquiry))
    return;
  const bool *suspects = find_suspects(inquiry);
  Tally *tallies = arena_new(inquiry->arena, profile->objects.count, sizeof *tallies);
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    double share = inquiry_share(inquiry, graph_self(inquiry->graph, id));
    if (suspects[profile->functions.items[id].object] && share >= LEAST_FUNCTION_SHARE)
      examine(inquiry, id, share, &tallies[profile->functions.items[id].object]);
  }
  for (const Tally *tally = tallies; tally < tallies + profile->objects.count; tally++) {
    if (tally->share < LEAST_SHARE || tally->fitting < LEAST_INSTRUCTIONS ||
        tally->fitting < LEAST_FITTING * tally->described ||
        tally->proving < LEAST_PROVING * tally->described)
      continue;
    Str evidence = str_format(
        inquiry->arena,
        "In %zu costly function%s, %s of the instructions go to the stack frame for a variable "
        "while registers lie idle, as at -O0.",
        tally->functions, tally->functions == 1 ? "" : "s",
        inquiry_percent(inquiry, tally->frame_accesses / tally->fitting));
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
