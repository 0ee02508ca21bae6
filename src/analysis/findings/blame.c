#include "analysis/findings/blame.h"

#include "analysis/findings/inquiry.h"

// Cost that goes round a cycle of calls dwindles, and is dropped at this share or after so many
// steps.
static const double NEGLIGIBLE_SHARE = 1e-5;
enum { MOST_STEPS = 100000 };

// What a foreign function has yet to pass on.
typedef struct {
  FunctionId function;
  double share, count;
  bool is_estimate;
} Debt;

typedef struct {
  Blame blame;
  double greatest_share; // That of the place's location.
} Account;

struct Ledger {
  Inquiry *inquiry;
  VEC(Debt) debts; // A queue, of which those before `settled` are done.
  size_t settled;
  Map debts_by_function;
  VEC(Account) accounts;
  Map accounts_by_place;
};

Ledger *ledger_new(Inquiry *inquiry) {
  Ledger *ledger = arena_new(inquiry->arena, 1, sizeof *ledger);
  ledger->inquiry = inquiry;
  return ledger;
}

static void charge_place(Ledger *ledger, const OwnPlace *place, Debt debt) {
  MapKey key = {map_pack(place->file, place->line), map_pack(debt.function, place->inlined)};
  uint32_t *index = map_slot(&ledger->accounts_by_place, key);
  if (*index == MAP_ABSENT)
    *index = (uint32_t)VEC_PUSH(&ledger->accounts, (Account){.blame.place = *place});
  Account *account = &ledger->accounts.items[*index];
  account->blame.share += debt.share;
  account->blame.count += debt.count;
  account->blame.is_estimate |= debt.is_estimate;
  if (debt.share > account->greatest_share) {
    account->greatest_share = debt.share;
    account->blame.place = *place;
  }
}

static void charge(Ledger *ledger, LocationId location, Debt debt) {
  debt.function = ledger->inquiry->profile->locations.items[location].function;
  OwnPlace place;
  if (own_place_at(&ledger->inquiry->state->own, location, &place)) {
    charge_place(ledger, &place, debt);
    return;
  }
  uint32_t *index = map_slot(&ledger->debts_by_function, (MapKey){debt.function, 0});
  if (*index == MAP_ABSENT || *index < ledger->settled) {
    *index = (uint32_t)VEC_PUSH(&ledger->debts, debt);
    return;
  }
  Debt *waiting = &ledger->debts.items[*index];
  waiting->share += debt.share;
  waiting->count += debt.count;
  waiting->is_estimate |= debt.is_estimate;
}

void ledger_add(Ledger *ledger, LocationId location, double share, double count) {
  charge(ledger, location, (Debt){.share = share, .count = count});
}

static void pass_up(Ledger *ledger, Debt debt) {
  const Inquiry *inquiry = ledger->inquiry;
  const Buckets *calls_to = &graph_index(inquiry->graph)->calls_to;
  double whole = 0;
  BUCKET_EACH (row, calls_to, debt.function)
    whole += inquiry_call_weight(inquiry, *row);
  BUCKET_EACH (row, calls_to, debt.function) {
    double weight = inquiry_call_weight(inquiry, *row);
    if (weight <= 0)
      continue;
    double part = weight / whole;
    charge(ledger, inquiry->profile->calls.items[*row].site,
           (Debt){.share = debt.share * part,
                  .count = debt.count * part,
                  .is_estimate = debt.is_estimate || part < NEARLY_ALL});
  }
}

static int compare_blames(const void *left, const void *right) {
  const Blame *a = left, *b = right;
  if (a->share != b->share)
    return a->share > b->share ? -1 : 1;
  return (a->place.location > b->place.location) - (a->place.location < b->place.location);
}

Blames ledger_settle(Ledger *ledger) {
  while (ledger->settled < ledger->debts.count && ledger->settled < MOST_STEPS) {
    Debt debt = ledger->debts.items[ledger->settled++];
    if (debt.share >= NEGLIGIBLE_SHARE)
      pass_up(ledger, debt);
  }
  Blames blames = {arena_new(ledger->inquiry->arena, ledger->accounts.count, sizeof(Blame)), 0};
  VEC_EACH (account, &ledger->accounts)
    blames.items[blames.count++] = account->blame;
  qsort(blames.items, blames.count, sizeof(Blame), compare_blames);
  VEC_FREE(&ledger->debts);
  VEC_FREE(&ledger->accounts);
  map_free(&ledger->debts_by_function);
  map_free(&ledger->accounts_by_place);
  return blames;
}

Blames blame_location(Inquiry *inquiry, LocationId location) {
  Ledger *ledger = ledger_new(inquiry);
  ledger_add(ledger, location, 1, 1);
  return ledger_settle(ledger);
}

Blame blames_at(Blames blames, const OwnPlace *place) {
  Blame sum = {.place = *place};
  for (const Blame *blame = blames.items; blame < blames.items + blames.count; blame++)
    if (own_place_equal(&blame->place, place)) {
      sum.share += blame->share;
      sum.count += blame->count;
      sum.is_estimate |= blame->is_estimate;
    }
  return sum;
}
