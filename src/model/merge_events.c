#include "model/merge_events.h"

#include "base/amount.h"

#include <string.h>

static int64_t power_of_ten(uint32_t exponent) {
  const int64_t ten = 10;
  int64_t power = 1;
  while (exponent--)
    power *= ten;
  return power;
}

static bool fail_overflow(const Profile *profile, EventId event, Error *error) {
  return error_set(error, "the total cost in %s overflows 64 bits",
                   profile_string(profile, profile->events.items[event].name).data);
}

static void widen(Values *values, size_t row_count, size_t old_width, size_t width) {
  VEC_RESIZE(values, row_count * width);
  for (size_t row = row_count; row--;) {
    int64_t *cells = values->items + row * width;
    memmove(cells, values->items + row * old_width, old_width * sizeof *cells);
    memset(cells + old_width, 0, (width - old_width) * sizeof *cells);
  }
}

void merge_widen_values(Profile *profile, size_t old_event_count) {
  if (profile->events.count == old_event_count)
    return;
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    if (table->values_offset)
      widen(table_values(table, profile), table_rows(table, profile).count, old_event_count,
            profile->events.count);
}

bool merge_raise_decimals(Profile *profile, EventId event, uint32_t decimals, Error *error) {
  uint32_t *known = &profile->events.items[event].decimals;
  if (decimals <= *known)
    return true;
  int64_t factor = power_of_ten(decimals - *known);
  *known = decimals;
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    Values *values = table_values(table, profile);
    for (size_t at = event; values && at < values->count; at += profile->events.count)
      if (__builtin_mul_overflow(values->items[at], factor, &values->items[at]))
        return fail_overflow(profile, event, error);
  }
  return true;
}

static bool match_event(Profile *into, const Profile *from, const Event *given, EventId *event,
                        Error *error) {
  Event wanted = {.name = profile_intern(into, profile_string(from, given->name)),
                  .unit = profile_intern(into, profile_string(from, given->unit)),
                  .description = profile_intern(into, profile_string(from, given->description)),
                  .decimals = given->decimals,
                  .formula = profile_intern(into, profile_string(from, given->formula))};
  for (*event = 0; *event < into->events.count; ++*event) {
    Event *known = &into->events.items[*event];
    if (known->name != wanted.name)
      continue;
    if (known->unit && wanted.unit &&
        !amount_units_agree(profile_string(into, known->unit), profile_string(into, wanted.unit)))
      return error_set(error, "its %s is in %s, but that of an earlier file is in %s",
                       profile_string(into, known->name).data,
                       profile_string(into, wanted.unit).data,
                       profile_string(into, known->unit).data);
    known->unit = known->unit ? known->unit : wanted.unit;
    known->formula = known->formula == wanted.formula ? known->formula : STRING_EMPTY;
    return true;
  }
  VEC_PUSH(&into->events, wanted);
  return into->events.count <= PROFILE_EVENT_LIMIT ||
         error_set(error, "there are more events than the limit of 1,024");
}

bool merge_events(Profile *into, const Profile *from, EventMatch *matches, Error *error) {
  size_t old_event_count = into->events.count;
  for (EventId id = 0; id < from->events.count; id++)
    if (!match_event(into, from, &from->events.items[id], &matches[id].event, error))
      return false;
  merge_widen_values(into, old_event_count);
  for (EventId id = 0; id < from->events.count; id++) {
    uint32_t decimals = from->events.items[id].decimals;
    if (!merge_raise_decimals(into, matches[id].event, decimals, error))
      return false;
    matches[id].factor = power_of_ten(into->events.items[matches[id].event].decimals - decimals);
  }
  return true;
}

bool merge_values(const Table *table, Profile *into, const Profile *from, const EventMatch *matches,
                  Error *error) {
  const Values *given = table_values(table, from);
  Values *values = table_values(table, into);
  size_t row_start = values->count;
  VEC_RESIZE(values, row_start + table_rows(table, from).count * into->events.count);
  for (size_t at = 0; at < given->count; row_start += into->events.count)
    for (const EventMatch *match = matches; match < matches + from->events.count; match++)
      if (__builtin_mul_overflow(given->items[at++], match->factor,
                                 &values->items[row_start + match->event]))
        return fail_overflow(into, match->event, error);
  return true;
}
