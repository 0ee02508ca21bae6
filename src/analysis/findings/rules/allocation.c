// A loop that spends much of its cost in the allocator, over many calls.
#include "analysis/findings/burdens.h"
#include "analysis/findings/routines.h"

static const double LEAST_SHARE = 0.10, LEAST_PART_OF_LOOP = 1.0 / 3;
enum { LEAST_ALLOCATIONS = 1000 };

// Frees count towards the cost, but the line to show is one that allocates.
static Blames blame_allocator(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  const uint8_t *routines = routines_of_functions(inquiry);
  Ledger *ledger = ledger_new(inquiry);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    uint8_t kind = routines[call->callee];
    if (kind & ROUTINE_HEAP && !(routines[call_caller(profile, call)] & ROUTINE_HEAP))
      ledger_add(ledger, call->site, inquiry_call_weight(inquiry, row),
                 kind == ROUTINE_FREES ? 0 : (double)call->count);
  }
  return ledger_settle(ledger);
}

static void find(Inquiry *inquiry) {
  if (routines_share(inquiry, ROUTINE_HEAP) < LEAST_SHARE)
    return;
  Burdens burdens = burdens_find(inquiry, blame_allocator(inquiry), false);
  for (const Burden *burden = burdens.items; burden < burdens.items + burdens.count; burden++) {
    double part = burden->share / burden->loop_share;
    if (burden->share < LEAST_SHARE || part < LEAST_PART_OF_LOOP ||
        burden->count < LEAST_ALLOCATIONS)
      continue;
    Str evidence = str_format(inquiry->arena,
                              "Allocating and freeing take %s of %s, which makes %s allocations.",
                              inquiry_percent(inquiry, part), burden_loop_name(inquiry, burden),
                              burden_count(inquiry, burden));
    inquiry_report(inquiry, (Suspicion){burden->place.location, burden->share, burden->is_estimate,
                                        .evidence = evidence});
  }
}

const Rule ALLOCATION_RULE = {
    .kind = "allocation",
    .title = "Allocation dominates a loop",
    .remedy = "Allocate once before the loop and reuse the memory, or take it from a pool. If the "
              "line copies an object, pass it by reference or move it.",
    .find = find,
};
