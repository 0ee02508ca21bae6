#include "record/sample/build/code_budget.h"

#include "base/memory.h"
#include "record/sample/build/books.h"

#include <math.h>

enum { LEAST_BUDGET = 8 << 10, BYTES_PER_SAMPLE = 24 };

static const double SHARE_THAT_MATTERS = 0.01;

typedef struct {
  FunctionId function;
  bool is_users, must_stay;
  double share; // The greatest that it has of any event.
  size_t size;
} Claim;

static int compare_claims(const void *left, const void *right) {
  const Claim *a = left, *b = right;
  if (a->is_users != b->is_users)
    return b->is_users - a->is_users;
  return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                              : (a->size > b->size) - (a->size < b->size);
}

// Returns the total.
static int64_t weigh(const Profile *profile, EventId event, Claim *claims) {
  AUTO_FREE int64_t *self = memory_new(profile->functions.count, sizeof *self);
  int64_t total = 0;
  for (size_t row = 0; row < profile->costs.count; row++) {
    int64_t value = profile_cost_values(profile, row)[event];
    self[profile->locations.items[profile->costs.items[row].location].function] += value;
    total += value;
  }
  for (FunctionId id = 0; id < profile->functions.count && total; id++)
    claims[id].share = fmax(claims[id].share, (double)self[id] / (double)total);
  return total;
}

void code_budget_apply(Profile *profile) {
  size_t count = profile->functions.count;
  AUTO_FREE Claim *claims = memory_new(count, sizeof *claims);
  size_t budget = LEAST_BUDGET + BYTES_PER_SAMPLE * (size_t)weigh(profile, EVENT_SAMPLES, claims);
  for (EventId event = EVENT_CPU; event < profile->events.count; event++)
    weigh(profile, event, claims);
  VEC_EACH (code, &profile->code)
    claims[code->function].size += code->bytes.size;
  for (FunctionId id = 0; id < count; id++) {
    uint32_t flags = profile->objects.items[profile->functions.items[id].object].flags;
    Claim *claim = &claims[id];
    claim->function = id;
    claim->is_users = !(flags & OBJECT_IS_SYSTEM);
    claim->must_stay = claim->share >= SHARE_THAT_MATTERS ||
                       (claim->share > 0 && claim->is_users && !(flags & OBJECT_LACKS_LINES));
  }
  qsort(claims, count, sizeof *claims, compare_claims);
  AUTO_FREE bool *stays = memory_new(count, sizeof *stays);
  for (const Claim *claim = claims; claim < claims + count; claim++) {
    bool fits = !claim->must_stay && claim->size <= budget && (claim->is_users || claim->share > 0);
    budget -= fits ? claim->size : 0;
    stays[claim->function] = claim->must_stay || fits;
  }
  size_t kept = 0;
  VEC_EACH (code, &profile->code)
    if (stays[code->function])
      profile->code.items[kept++] = *code;
  profile->code.count = kept;
}
