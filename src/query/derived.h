// The events that follow from a profile's own, whoever recorded it: estimated cycles, misses added
// over reads and writes, wall time, and rates.
#pragma once
#include "query/formula.h"

#define ESTIMATED_CYCLES "CEst"

// Returns the profile's events, and then the derived ones that they allow and do not name
// themselves. `totals` is by event. `taken` is null, or definitions whose names are to stay free.
Measures derived_measures(Arena *arena, const Profile *profile, const int64_t *totals,
                          char **taken);

// Estimated cycles in place of instructions where there are any, and otherwise the first event.
const Measure *derived_usual(const Measures *measures);

// Finds an event by name. A derived one is first added to the profile, with all its values.
bool derived_choose_event(Profile *profile, const char *name, EventId *event, Error *error);
