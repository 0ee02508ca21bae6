#include "query/derived.h"

#include "analysis/time_events.h"
#include "analysis/values.h"
#include "base/memory.h"
#include "model/schema.h"
#include "query/counter_rates.h"

#include <string.h>

enum { EVENTS_LISTED = 32 };

#define FIRST_LEVEL "I1mr + D1mr + D1mw"
#define LAST_LEVEL "ILmr + DLmr + DLmw"
#define SECOND_LEVEL "I2mr + D2mr + D2mw" // The same, before Valgrind 3.6.
#define CYCLES(slow, slower)                                                                       \
  { ESTIMATED_CYCLES, "Ir + 10 * (" slow ")" slower, "estimated cycles", "Estimated cycles" }

// Of those with one name, the first whose events are all there holds.
static const struct {
  const char *name, *formula, *unit, *description;
} DERIVED[] = {
    CYCLES(FIRST_LEVEL " + Bcm + Bim", " + 100 * (" LAST_LEVEL ")"),
    CYCLES(FIRST_LEVEL " + Bcm + Bim", " + 100 * (" SECOND_LEVEL ")"),
    CYCLES(FIRST_LEVEL, " + 100 * (" LAST_LEVEL ")"),
    CYCLES(FIRST_LEVEL, " + 100 * (" SECOND_LEVEL ")"),
    CYCLES("Bcm + Bim", ""),
    {WALL_EVENT, CPU_EVENT " + " OFF_CPU_EVENT, "ns",
     "Time on and off the CPU, added over threads"},
    {"D1m", "D1mr + D1mw", "misses", "Data accesses that missed D1"},
    {"DLm", "DLmr + DLmw", "misses", "Data accesses that missed LL"},
    {"LLm", LAST_LEVEL, "misses", "Fetches and data accesses that missed LL"},
    {"LLm", SECOND_LEVEL, "misses", "Fetches and data accesses that missed LL"},
    {"Bm", "Bcm + Bim", "mispredictions", "Branches mispredicted"},
    {"I1m%", "100 * I1mr / Ir", "%", "I1 miss rate"},
    {"D1m%", "100 * (D1mr + D1mw) / (Dr + Dw)", "%", "D1 miss rate"},
    {"LLm%", "100 * (" LAST_LEVEL ") / (Ir + Dr + Dw)", "%", "LL miss rate"},
    {"LLm%", "100 * (" SECOND_LEVEL ") / (Ir + Dr + Dw)", "%", "LL miss rate"},
    {"Bm%", "100 * (Bcm + Bim) / (Bc + Bi)", "%", "Misprediction rate"},
};

static bool is_taken(const char *name, char **definitions) {
  for (char **definition = definitions; definition && *definition; definition++) {
    const char *start = *definition + strspn(*definition, " \t");
    if (str_equal(str_from(name), (Str){start, strcspn(start, " \t=")}))
      return true;
  }
  return false;
}

Measures derived_measures(Arena *arena, const Profile *profile, const int64_t *totals,
                          char **taken) {
  Measures measures = {0};
  for (EventId event = 0; event < profile->events.count; event++)
    VEC_PUSH(&measures, measure_of_event(arena, profile, event));
  for (size_t i = 0; i < COUNT_OF(DERIVED); i++) {
    Error lacking;
    Str definition = str_format(arena, "%s = %s", DERIVED[i].name, DERIVED[i].formula);
    if (is_taken(DERIVED[i].name, taken) ||
        !formula_define(arena, definition, totals, &measures, &lacking))
      continue;
    measures.items[measures.count - 1].unit = str_from(DERIVED[i].unit);
    measures.items[measures.count - 1].description = str_from(DERIVED[i].description);
  }
  Rates rates = counter_rates(arena, profile);
  for (const Measure *rate = rates.items; rate < rates.items + rates.count; rate++)
    if (!is_taken(rate->name.data, taken) && !formula_find(&measures, rate->name))
      VEC_PUSH(&measures, *rate);
  return measures;
}

const Measure *derived_usual(const Measures *measures) {
  const Measure *cycles = formula_find(measures, STR(ESTIMATED_CYCLES));
  bool is_reordered = !str_equal(measures->items->name, STR("Ir")); // As by convert --event.
  return cycles && !measure_is_ratio(cycles) && !is_reordered ? cycles : measures->items;
}

// From the last row, so that none is overwritten before it has moved.
static void add_column(Values *values, size_t width, const Measure *measure) {
  size_t rows = values->count / width;
  VEC_RESIZE(values, rows * (width + 1));
  while (rows--) {
    int64_t *moved = values->items + rows * (width + 1);
    memmove(moved, values->items + rows * width, width * sizeof *moved);
    moved[width] = measure_value(measure, moved);
  }
}

static EventId add_event(Profile *profile, const Measure *measure) {
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    if (table_values(table, profile))
      add_column(table_values(table, profile), profile->events.count, measure);
  Event event = {.name = profile_intern(profile, measure->name),
                 .unit = profile_intern(profile, measure->unit),
                 .description = profile_intern(profile, measure->description),
                 .decimals = measure_decimals(measure),
                 .formula = profile_intern(profile, measure->formula)};
  return (EventId)VEC_PUSH(&profile->events, event);
}

// As validation adds them up, so that an added event keeps within the same limit. With stacks a
// valid profile may be past it, and then there is no room.
static const int64_t *sum_magnitudes(Arena *arena, const Profile *profile) {
  size_t width = profile->events.count;
  int64_t *sums = values_new(arena, 1, width);
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    const Values *values = table_values(table, profile);
    for (size_t start = 0; values && start < values->count; start += width)
      for (EventId event = 0; event < width; event++)
        if (__builtin_add_overflow(sums[event], value_magnitude(values->items[start + event]),
                                   &sums[event]))
          sums[event] = INT64_MAX;
  }
  return sums;
}

static bool refuse_name(Arena *arena, const Measures *measures, const char *name, Error *error) {
  Str list = STR("");
  for (size_t i = 0; i < measures->count && i < EVENTS_LISTED; i++)
    if (!measure_is_ratio(&measures->items[i]))
      list = str_format(arena, "%s%s%s", list.data, i ? ", " : "", measures->items[i].name.data);
  return error_set(error, "no event is named '%s'; the profile has %s%s", name, list.data,
                   measures->count > EVENTS_LISTED ? " and more" : "");
}

bool derived_choose_event(Profile *profile, const char *name, EventId *event, Error *error) {
  *event = name ? event_named(profile, str_from(name)) : 0;
  if (*event != NO_EVENT)
    return true;

  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Measures measures =
      derived_measures(&arena, profile, sum_magnitudes(&arena, profile), NULL);
  const Measure *measure = formula_find(&measures, str_from(name));
  if (!measure)
    return refuse_name(&arena, &measures, name, error);
  if (measure_is_ratio(measure))
    return error_set(
        error, "%s is a rate, which does not add up; %s shows the rates beside the costs", name,
        formula_find(&measures, STR(ESTIMATED_CYCLES)) ? "--event " ESTIMATED_CYCLES : "report");
  if (profile->events.count == PROFILE_EVENT_LIMIT)
    return error_set(error, "%s would be one more event than the limit of 1,024", name);
  *event = add_event(profile, measure);
  return true;
}
