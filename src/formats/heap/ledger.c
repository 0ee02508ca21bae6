#include "formats/heap/ledger.h"

#include "base/memory.h"
#include "base/time_units.h"
#include "formats/heap/histograms.h"

enum {
  MOST_MOMENTS = 500,
  LISTED_SHARE = 1000,             // A moment lists whatever holds one part in this many.
  SHORTEST_TIMED_RUN_NS = 30000000 // Three of heaptrack's time stamps.
};

static const struct {
  const char *name, *unit, *description;
} EVENTS[HEAP_EVENT_COUNT] = {
    [HEAP_ALLOCATIONS] = {"allocations", "allocations", "Calls to allocation functions"},
    [HEAP_ALLOCATED_BYTES] = {"allocated_bytes", "bytes", "Allocated in all, freed or not"},
    [HEAP_PEAK_BYTES] = {"peak_bytes", "bytes", "Live at the heap's peak"},
    [HEAP_LEAKED_BYTES] = {"leaked_bytes", "bytes", "Not freed at the end"},
    [HEAP_TEMPORARY] = {"temporary", "allocations", "Freed before the next allocation"},
    [HEAP_SHORT_LIVED] = {"short_lived", "allocations", "Freed within the next eight allocations"},
};

// Its id is its row of `stack_costs`.
typedef struct {
  int64_t live_bytes, allocations, allocated_bytes, temporaries, short_lives;
  int64_t live_count, abandoned_count, abandoned_bytes;
  int64_t peak_bytes;    // Noted just before its first change after a peak,
  int64_t noted_peak;    // which had this number.
  uint64_t live_time_us; // The times of the frees, less those of the allocations.
  int64_t outgrown_count, outgrown_bytes;
  Histogram sizes, ages;
  uint32_t site;
} Account;

// The accounts with one allocating location and one own site.
typedef struct {
  StackPlace place;
  int64_t unlisted_bytes; // Zero between moments.
} Site;

typedef struct {
  HeapHistory history;
  HeapClock clock;
  int64_t time;
  uint64_t peak_order;
  int64_t peak_time;
} Chronicle;

struct HeapLedger {
  Profile *profile;
  StackRows *rows;
  bool knows_ages;
  VEC(Account) accounts;
  Bins bins;
  VEC(Site) sites;
  Map site_ids;
  Moment now, peak;
  int64_t peak_number, lent_bytes, lent_at_peak;
  int64_t allocated_bytes;
  uint64_t now_us;
  // A run too short for its time stamps to show anything goes by the bytes allocated and freed.
  Chronicle by_time, by_bytes;
};

static bool is_timed(const HeapLedger *ledger) {
  return ledger->by_time.time >= SHORTEST_TIMED_RUN_NS;
}

static void list_account(const HeapLedger *ledger, AccountId id, int64_t bytes,
                         Holdings *holdings) {
  const StackCost *cost = &ledger->profile->stack_costs.items[id];
  VEC_PUSH(holdings, (Holding){.bytes = bytes,
                               .thread = cost->thread,
                               .stack = cost->stack,
                               .location = cost->location});
}

static Holdings list_holdings(HeapLedger *ledger) {
  Holdings holdings = {0};
  int64_t least = ledger->now.live_bytes / LISTED_SHARE + 1;
  for (AccountId id = 0; id < ledger->accounts.count; id++) {
    const Account *account = &ledger->accounts.items[id];
    if (account->live_bytes >= least)
      list_account(ledger, id, account->live_bytes, &holdings);
    else if (account->live_bytes)
      ledger->sites.items[account->site].unlisted_bytes += account->live_bytes;
  }
  VEC_EACH (site, &ledger->sites) {
    if (site->unlisted_bytes >= least)
      VEC_PUSH(&holdings, (Holding){.bytes = site->unlisted_bytes,
                                    .stack = site->place.stack,
                                    .location = site->place.location});
    site->unlisted_bytes = 0;
  }
  return holdings;
}

static void add_moment(HeapLedger *ledger, Chronicle *chronicle) {
  Moment moment = ledger->now;
  moment.clock = chronicle->clock;
  moment.time = chronicle->time;
  heap_history_add(&chronicle->history, moment, list_holdings(ledger));
}

static void offer_moment(HeapLedger *ledger, Chronicle *chronicle) {
  if (heap_history_offer(&chronicle->history))
    add_moment(ledger, chronicle);
}

HeapLedger *heap_ledger_new(Profile *profile, StackRows *rows, bool knows_ages) {
  HeapLedger *ledger = memory_new(1, sizeof *ledger);
  *ledger = (HeapLedger){profile,
                         rows,
                         knows_ages,
                         .now.flags = MOMENT_IS_DETAILED,
                         .peak.flags = MOMENT_IS_DETAILED,
                         .by_time = {{.most = MOST_MOMENTS}, .clock = HEAP_CLOCK_NS},
                         .by_bytes = {{.most = MOST_MOMENTS}, .clock = HEAP_CLOCK_BYTES}};
  offer_moment(ledger, &ledger->by_time);
  offer_moment(ledger, &ledger->by_bytes);
  return ledger;
}

void heap_ledger_free(HeapLedger *ledger) {
  VEC_FREE(&ledger->accounts);
  VEC_FREE(&ledger->bins);
  VEC_FREE(&ledger->sites);
  map_free(&ledger->site_ids);
  heap_history_free(&ledger->by_time.history);
  heap_history_free(&ledger->by_bytes.history);
  free(ledger);
}

static uint32_t find_site(HeapLedger *ledger, LocationId location, LocationId own_site) {
  uint32_t *id = map_slot(&ledger->site_ids, (MapKey){location, own_site});
  if (*id == MAP_ABSENT) {
    Site site = {0};
    Error too_deep; // Never, with two frames.
    if (own_site != LOCATION_UNKNOWN && own_site != location)
      stack_rows_enter(ledger->rows, &site.place, own_site, &too_deep);
    if (location != LOCATION_UNKNOWN)
      stack_rows_enter(ledger->rows, &site.place, location, &too_deep);
    *id = (uint32_t)VEC_PUSH(&ledger->sites, site);
  }
  return *id;
}

AccountId heap_ledger_account(HeapLedger *ledger, ThreadId thread, StackPlace place,
                              LocationId own_site) {
  AccountId id = stack_rows_cost(ledger->rows, thread, place);
  if (id == ledger->accounts.count) {
    Account account = {.site = find_site(ledger, place.location, own_site)};
    VEC_PUSH(&ledger->accounts, account);
  }
  return id;
}

void heap_ledger_move_account(HeapLedger *ledger, AccountId id, LocationId own_site) {
  LocationId location = ledger->profile->stack_costs.items[id].location;
  ledger->accounts.items[id].site = find_site(ledger, location, own_site);
}

static void note_peak(const HeapLedger *ledger, Account *account) {
  if (account->noted_peak != ledger->peak_number) {
    account->noted_peak = ledger->peak_number;
    account->peak_bytes = account->live_bytes;
  }
}

static void change(HeapLedger *ledger, Account *account, int64_t bytes) {
  note_peak(ledger, account);
  account->live_bytes += bytes;
  ledger->now.live_bytes += bytes;
}

static void pass_bytes(HeapLedger *ledger, int64_t size) {
  if (is_timed(ledger))
    return;
  if (__builtin_add_overflow(ledger->by_bytes.time, size, &ledger->by_bytes.time))
    ledger->by_bytes.time = INT64_MAX;
  offer_moment(ledger, &ledger->by_bytes);
}

static void place_peak(Chronicle *chronicle) {
  chronicle->peak_order = chronicle->history.offered;
  chronicle->peak_time = chronicle->time;
}

static void look_for_peak(HeapLedger *ledger) {
  int64_t rise = ledger->now.live_bytes - ledger->peak.live_bytes;
  if (rise < 0 || (!rise && ledger->lent_bytes <= ledger->lent_at_peak))
    return;
  ledger->peak = ledger->now;
  ledger->peak_number++;
  ledger->lent_at_peak = ledger->lent_bytes;
  place_peak(&ledger->by_time);
  place_peak(&ledger->by_bytes);
}

bool heap_ledger_allocate(HeapLedger *ledger, AccountId id, int64_t size, Error *error) {
  if (__builtin_add_overflow(ledger->allocated_bytes, size, &ledger->allocated_bytes))
    return error_set(error, "the total cost in allocated_bytes overflows 64 bits");
  Account *account = &ledger->accounts.items[id];
  account->allocations++;
  account->allocated_bytes += size;
  account->live_count++;
  account->live_time_us -= ledger->now_us;
  histogram_add(&ledger->bins, &account->sizes, histogram_size_rank(size), size);
  ledger->now.allocations++;
  change(ledger, account, size);
  pass_bytes(ledger, size);
  look_for_peak(ledger);
  return true;
}

static void end_life(HeapLedger *ledger, Account *account, int64_t size) {
  account->live_count--;
  account->live_time_us += ledger->now_us;
  change(ledger, account, -size);
  pass_bytes(ledger, size);
}

void heap_ledger_release(HeapLedger *ledger, AccountId id, int64_t size, uint32_t age) {
  Account *account = &ledger->accounts.items[id];
  account->temporaries += !age;
  account->short_lives += age <= SHORT_LIFE_AGE;
  ledger->now.temporaries += !age;
  if (ledger->knows_ages)
    histogram_add(&ledger->bins, &account->ages, histogram_age_rank(age), 0);
  end_life(ledger, account, size);
}

void heap_ledger_abandon(HeapLedger *ledger, AccountId id, int64_t size) {
  Account *account = &ledger->accounts.items[id];
  account->abandoned_count++;
  account->abandoned_bytes += size;
  end_life(ledger, account, size);
}

void heap_ledger_outgrow(HeapLedger *ledger, AccountId id, int64_t old_size) {
  ledger->accounts.items[id].outgrown_count++;
  ledger->accounts.items[id].outgrown_bytes += old_size;
}

void heap_ledger_lend(HeapLedger *ledger, AccountId id, int64_t bytes) {
  change(ledger, &ledger->accounts.items[id], -bytes);
  ledger->lent_bytes += bytes;
}

void heap_ledger_pass_time(HeapLedger *ledger, int64_t time_ns) {
  if (time_ns > ledger->by_time.time)
    ledger->by_time.time = time_ns;
  ledger->now_us = ledger->by_time.time / NS_PER_US;
}

void heap_ledger_set_time(HeapLedger *ledger, int64_t time_ns) {
  heap_ledger_pass_time(ledger, time_ns);
  offer_moment(ledger, &ledger->by_time);
}

void heap_ledger_set_resident(HeapLedger *ledger, int64_t bytes) {
  ledger->now.resident_bytes = bytes;
}

void heap_ledger_add_mapped(HeapLedger *ledger, int64_t bytes) {
  Moment *now = &ledger->now;
  now->mapped_bytes += bytes;
  if (now->mapped_bytes > now->most_mapped_bytes)
    now->most_mapped_bytes = now->mapped_bytes;
  pass_bytes(ledger, 0);
}

static void store_moments(HeapLedger *ledger) {
  Chronicle *chronicle = is_timed(ledger) ? &ledger->by_time : &ledger->by_bytes;
  heap_history_offer(&chronicle->history);
  add_moment(ledger, chronicle);
  KeptMoment peak = {ledger->peak, .order = chronicle->peak_order};
  peak.moment.clock = chronicle->clock;
  peak.moment.time = chronicle->peak_time;
  for (AccountId id = 0; id < ledger->accounts.count; id++)
    if (ledger->accounts.items[id].peak_bytes)
      list_account(ledger, id, ledger->accounts.items[id].peak_bytes, &peak.holdings);
  heap_history_store(&chronicle->history, peak, !is_timed(ledger), ledger->profile);
  VEC_FREE(&peak.holdings);
}

static void store_groups(const HeapLedger *ledger, AccountId id, BlockKind kind) {
  const Account *account = &ledger->accounts.items[id];
  const StackCost *cost = &ledger->profile->stack_costs.items[id];
  BlockGroup group = {
      .thread = cost->thread, .stack = cost->stack, .location = cost->location, .kind = kind};
  if (kind == BLOCKS_OF_SIZE || kind == BLOCKS_OF_AGE) {
    histogram_store(&ledger->bins, kind == BLOCKS_OF_AGE ? account->ages : account->sizes, group,
                    ledger->profile);
  } else if (kind == BLOCKS_LEAKED) {
    group.count = account->live_count + account->abandoned_count;
    group.amount = account->live_bytes + account->abandoned_bytes;
  } else if (kind == BLOCKS_OUTGROWN) {
    group.count = account->outgrown_count;
    group.amount = account->outgrown_bytes;
  } else if (kind == BLOCKS_LIVE_TIME && is_timed(ledger) &&
             ledger->now.allocations < INT64_MAX / (int64_t)ledger->now_us) {
    group.amount = (int64_t)(account->live_time_us + account->live_count * ledger->now_us);
  }
  if (group.count || group.amount)
    VEC_PUSH(&ledger->profile->block_groups, group);
}

bool heap_ledger_finish(HeapLedger *ledger, Error *error) {
  EventId event_count = ledger->knows_ages ? HEAP_EVENT_COUNT : HEAP_SHORT_LIVED;
  for (size_t i = 0; i < event_count; i++) {
    EventId id;
    if (!stack_rows_event(ledger->rows, str_from(EVENTS[i].name), str_from(EVENTS[i].unit), &id,
                          error))
      return false;
    ledger->profile->events.items[id].description =
        profile_intern(ledger->profile, str_from(EVENTS[i].description));
  }
  for (AccountId id = 0; id < ledger->accounts.count; id++) {
    Account *account = &ledger->accounts.items[id];
    note_peak(ledger, account);
    const int64_t values[HEAP_EVENT_COUNT] = {
        account->allocations, account->allocated_bytes,
        account->peak_bytes,  account->live_bytes + account->abandoned_bytes,
        account->temporaries, account->short_lives};
    for (EventId event = 0; event < event_count; event++)
      if (!stack_rows_add(ledger->rows, id, event, values[event], error))
        return false;
  }
  // Groups of one kind are alike, and so compress well side by side.
  for (BlockKind kind = 0; kind < BLOCK_KIND_COUNT; kind++)
    for (AccountId id = 0; id < ledger->accounts.count; id++)
      store_groups(ledger, id, kind);
  store_moments(ledger);
  stack_rows_finish(ledger->rows);
  return true;
}
