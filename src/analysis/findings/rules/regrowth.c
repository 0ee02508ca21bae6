// A line whose container outgrows its storage again and again. A library's names only show which
// code does the growing. That it grew is known from the old storage being freed or resized.
#include "analysis/findings/regions.h"
#include "analysis/findings/routines.h"

#include <math.h>

static const double LEAST_SHARE = 0.10, LEAST_CALL_SHARE = 1e-5;
static const double LEAST_REGROWN = 0.4; // Of the times that it got storage: the first is not.
enum { LEAST_REGROWTHS = 8 };

typedef struct {
  Inquiry *inquiry;
  const uint8_t *routines;
  uint8_t *inlines; // By id: an Answer.
} Search;

typedef enum { UNASKED, GROWS, DOES_NOT_GROW } Answer;

static bool is_inlined_growth(Search *search, LocationId location) {
  const Profile *profile = search->inquiry->profile;
  for (InlineId id = profile->locations.items[location].inlined; id;
       id = profile->inlines.items[id].parent) {
    if (search->inlines[id] == UNASKED)
      search->inlines[id] =
          routine_of_inline(search->inquiry, id) & ROUTINE_GROWS ? GROWS : DOES_NOT_GROW;
    if (search->inlines[id] == GROWS)
      return true;
  }
  return false;
}

// What the libraries' growing code costs, called or inlined, and how often it gets storage.
static Blames blame_growth(Search *search) {
  Inquiry *inquiry = search->inquiry;
  const Profile *profile = inquiry->profile;
  Ledger *ledger = ledger_new(inquiry);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    uint8_t kind = search->routines[call->callee];
    double share = inquiry_call_weight(inquiry, row);
    if (share < LEAST_CALL_SHARE || search->routines[call_caller(profile, call)] & ROUTINE_GROWS)
      continue;
    if (kind & ROUTINE_GROWS || is_inlined_growth(search, call->site))
      ledger_add(ledger, call->site, share,
                 kind & (ROUTINE_GROWS | ROUTINE_ALLOCATES) ? (double)call->count : 0);
  }
  Regions regions = regions_hot(inquiry);
  for (const Region *region = regions.items; region < regions.items + regions.count; region++)
    for (const Step *step = region->steps.items; step < region->steps.items + region->steps.count;
         step++)
      if (!(search->routines[region->function] & ROUTINE_GROWS) &&
          is_inlined_growth(search, step->location))
        ledger_add(ledger, step->location, inquiry_share(inquiry, step->values), 0);
  return ledger_settle(ledger);
}

// realloc passes a null pointer on to malloc, and some programs allocate no other way.
static double find_part_resized(const Search *search) {
  const Profile *profile = search->inquiry->profile;
  double calls = 0, fresh = 0;
  VEC_EACH (call, &profile->calls) {
    uint8_t caller = search->routines[call_caller(profile, call)];
    uint8_t callee = search->routines[call->callee];
    if (callee == ROUTINE_RESIZES && caller != ROUTINE_RESIZES)
      calls += (double)call->count;
    if (callee == ROUTINE_ALLOCATES && caller == ROUTINE_RESIZES)
      fresh += (double)call->count;
  }
  return calls > fresh ? 1 - fresh / calls : 0;
}

static void report(Inquiry *inquiry, Blame line, double regrowths, bool is_count_exact) {
  if (line.share < LEAST_SHARE || regrowths < LEAST_REGROWTHS ||
      regrowths < LEAST_REGROWN * line.count)
    return;
  Str evidence = str_format(inquiry->arena, "Storage that is already in use is resized %s%s times.",
                            is_count_exact ? "" : "about ", inquiry_count(inquiry, regrowths));
  inquiry_report(inquiry, (Suspicion){line.place.location, line.share, line.is_estimate,
                                      .evidence = evidence});
}

static void find(Inquiry *inquiry) {
  Search search = {inquiry, routines_of_functions(inquiry),
                   arena_new(inquiry->arena, inquiry->profile->inlines.count, sizeof(uint8_t))};
  Blames grown = blame_growth(&search);
  if ((!grown.count || blames_at(grown, &grown.items[0].place).share < LEAST_SHARE) &&
      routines_share(inquiry, ROUTINE_RESIZES) < LEAST_SHARE)
    return;
  Blames resized = routines_blame(inquiry, ROUTINE_RESIZES, ROUTINE_HEAP);
  double part_resized = resized.count ? find_part_resized(&search) : 0;
  for (size_t i = 0; i < resized.count && i < MOST_FINDINGS; i++) {
    Blame line = blames_at(resized, &resized.items[i].place);
    report(inquiry, line, line.count * part_resized, part_resized == 1 && !line.is_estimate);
  }
  Blames frees = routines_blame(inquiry, ROUTINE_FREES, ROUTINE_HEAP);
  for (size_t i = 0; i < grown.count && i < MOST_FINDINGS; i++) {
    Blame line = blames_at(grown, &grown.items[i].place);
    double regrowths = fmin(line.count, blames_at(frees, &line.place).count) +
                       blames_at(resized, &line.place).count * part_resized;
    report(inquiry, line, regrowths, false);
  }
}

const Rule REGROWTH_RULE = {
    .kind = "regrowth",
    .title = "A container regrows",
    .remedy = "Reserve the final size first, append in place (+=), or keep one container and clear "
              "it between uses. If it grows by a fixed step, double it instead.",
    .find = find,
};
