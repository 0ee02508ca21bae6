#include "record/count/balance.h"

#include "base/map.h"
#include "base/memory.h"

#define NO_CALL SIZE_MAX

typedef struct {
  ThreadId thread;
  FunctionId function;
  int64_t self, inclusive;
  size_t costliest_call;
} Sums;

typedef struct {
  EventId event;
  VEC(Sums) sums;
  Map ids;
  uint32_t recent; // Rows come in runs of one thread and function.
} Balance;

static Sums *sums_of(Balance *balance, ThreadId thread, FunctionId function) {
  Sums *recent = balance->sums.count ? &balance->sums.items[balance->recent] : NULL;
  if (recent && recent->thread == thread && recent->function == function)
    return recent;
  uint32_t *id = map_slot(&balance->ids, (MapKey){thread, function});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&balance->sums, (Sums){thread, function, 0, 0, NO_CALL});
  balance->recent = *id;
  return &balance->sums.items[*id];
}

static void sum_calls(Balance *balance, Profile *profile, const int64_t *totals) {
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    int64_t *value = &profile_call_values(profile, row)[balance->event];
    Sums *sums = sums_of(balance, call->thread, call->callee);
    if (*value > totals[call->thread])
      *value = totals[call->thread];
    sums->inclusive += *value;
    if (sums->costliest_call == NO_CALL ||
        *value > profile_call_values(profile, sums->costliest_call)[balance->event])
      sums->costliest_call = row;
  }
}

static void shrink_calls(Balance *balance, Profile *profile, const int64_t *totals) {
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    int64_t *value = &profile_call_values(profile, row)[balance->event];
    int64_t inclusive = sums_of(balance, call->thread, call->callee)->inclusive;
    if (inclusive > 0 && inclusive > totals[call->thread])
      *value = (int64_t)((__int128)*value * totals[call->thread] / inclusive);
  }
  VEC_EACH (sums, &balance->sums)
    sums->inclusive = 0;
  sum_calls(balance, profile, totals);
}

void balance_inclusive_costs(Profile *profile, EventId event) {
  Balance balance = {.event = event};
  AUTO_FREE int64_t *totals = memory_new(profile->threads.count, sizeof *totals);
  for (size_t row = 0; row < profile->costs.count; row++) {
    const Cost *cost = &profile->costs.items[row];
    FunctionId function = profile->locations.items[cost->location].function;
    sums_of(&balance, cost->thread, function)->self += profile_cost_values(profile, row)[event];
    totals[cost->thread] += profile_cost_values(profile, row)[event];
  }
  sum_calls(&balance, profile, totals);
  shrink_calls(&balance, profile, totals);
  VEC_EACH (sums, &balance.sums) {
    int64_t lacking = sums->self - sums->inclusive;
    if (lacking > 0 && sums->costliest_call != NO_CALL)
      profile_call_values(profile, sums->costliest_call)[event] += lacking;
    else if (lacking > 0)
      profile_add_call(profile, (Call){.thread = sums->thread, .callee = sums->function})[event] =
          lacking;
  }
  VEC_FREE(&balance.sums);
  map_free(&balance.ids);
}
