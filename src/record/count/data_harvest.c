#include "record/count/data_harvest.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/events.h"
#include "symbols/demangle.h"

#include <glib.h>

static const EventKind MISSES[] = {EVENT_D1MR, EVENT_D1MW, EVENT_DLMR, EVENT_DLMW};

static const DatumKind UNNAMED_KINDS[FIRST_NAMED_OWNER] = {
    [OWNER_OTHER] = DATUM_OTHER,
    [OWNER_STACK] = DATUM_STACK,
    [OWNER_THREAD_LOCAL] = DATUM_THREAD_LOCAL,
    [OWNER_HEAP] = DATUM_HEAP,
};

static DatumId add_datum(Recording *recording, OwnerId id) {
  Tally *tally = &recording->tally;
  const DataSymbols *symbols = &recording->data_symbols;
  const DataOwner *owner = &symbols->session->owners[id];
  Datum datum = {.kind = id < FIRST_NAMED_OWNER ? UNNAMED_KINDS[id]
                         : owner->is_site       ? DATUM_HEAP
                                                : DATUM_GLOBAL};
  TallyDatum origin = {.owner = id};
  if (id >= FIRST_NAMED_OWNER)
    datum.object =
        objects_row(recording->objects, owner->object, &recording->object_ids, tally->profile);
  if (owner->is_site)
    origin.site = (TallyPlace){.function = tally_function(tally, datum.object, owner->function),
                               .address = owner->address};
  if (id < symbols->names.count && symbols->names.items[id]) {
    AUTO_ARENA Arena arena = {0};
    Str symbol = str_from(symbols->names.items[id]);
    datum.name = profile_intern(tally->profile, demangle_symbol(&arena, symbol).name);
    datum.size = (int64_t)owner->size;
  }
  VEC_PUSH(&tally->data, origin);
  return (DatumId)VEC_PUSH(&tally->profile->data, datum);
}

static int64_t *values_of(Recording *recording, ThreadId thread, OwnerId owner) {
  Tally *tally = &recording->tally;
  uint32_t *datum = map_slot(&tally->data_ids, (MapKey){owner, 0});
  if (*datum == MAP_ABSENT)
    *datum = add_datum(recording, owner);
  uint32_t *row = map_slot(&tally->data_costs, (MapKey){*datum, thread});
  if (*row != MAP_ABSENT)
    return profile_data_values(tally->profile, *row);
  *row = (uint32_t)tally->profile->data_costs.count;
  return profile_add_data_cost(tally->profile, (DataCost){thread, *datum});
}

void data_harvest_thread(Recording *recording, const ThreadArea *area, ThreadId thread) {
  if (!recording->settings->follows_data)
    return;
  const DataCounts *counts = (const DataCounts *)((const char *)area + AREA_SLOTS_START);
  size_t count = MIN(counts->count, MOST_OWNERS_COUNTED);
  if (count >= MOST_OWNERS_COUNTED - FIRST_NAMED_OWNER ||
      recording->data_symbols.session->owner_count > OWNER_LIMIT - FIRST_NAMED_OWNER)
    profile_warn(recording->tally.profile,
                 "there were too many variables and allocation sites to keep apart; the misses of "
                 "the later ones are among the others");
  for (const OwnerMisses *misses = counts->misses; misses < counts->misses + count; misses++) {
    int64_t *values =
        values_of(recording, thread, misses->owner < OWNER_LIMIT ? misses->owner : OWNER_OTHER);
    const uint64_t counted[] = {misses->first_level[0], misses->first_level[1],
                                misses->last_level[0], misses->last_level[1]};
    for (size_t i = 0; i < COUNT_OF(MISSES); i++)
      values[events_column(recording->settings->events, MISSES[i])] += (int64_t)counted[i];
  }
}

void data_harvest_sizes(Recording *recording) {
  const Tally *tally = &recording->tally;
  for (DatumId id = 0; id < tally->data.count; id++) {
    const DataOwner *owner = &recording->data_symbols.session->owners[tally->data.items[id].owner];
    Datum *datum = &tally->profile->data.items[id];
    if (datum->kind == DATUM_HEAP) {
      datum->size = (int64_t)owner->size;
      datum->blocks = (int64_t)owner->blocks;
    }
  }
}

static void balance_event(Profile *profile, EventId event, DatumId other) {
  AUTO_FREE int64_t *left = memory_new(profile->threads.count, sizeof *left);
  for (size_t row = 0; row < profile->costs.count; row++)
    left[profile->costs.items[row].thread] += profile_cost_values(profile, row)[event];
  for (size_t row = 0; row < profile->data_costs.count; row++)
    left[profile->data_costs.items[row].thread] -= profile_data_values(profile, row)[event];
  // An excess is taken from the last rows, whose owners began to miss last.
  for (size_t row = profile->data_costs.count; row--;) {
    int64_t *value = &profile_data_values(profile, row)[event];
    int64_t *thread_left = &left[profile->data_costs.items[row].thread];
    int64_t excess = value_min(*value, value_max(0, -*thread_left));
    *value -= excess;
    *thread_left += excess;
  }
  for (ThreadId thread = 0; thread < profile->threads.count; thread++)
    if (left[thread])
      profile_add_data_cost(profile, (DataCost){thread, other})[event] = left[thread];
}

void data_balance(Profile *profile, uint32_t events) {
  DatumId other = 0;
  while (other < profile->data.count && profile->data.items[other].kind != DATUM_OTHER)
    other++;
  if (other == profile->data.count)
    VEC_PUSH(&profile->data, (Datum){.kind = DATUM_OTHER});
  for (size_t i = 0; i < COUNT_OF(MISSES); i++)
    balance_event(profile, events_column(events, MISSES[i]), other);
}
