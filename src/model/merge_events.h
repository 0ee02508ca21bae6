// The events of profiles that are being joined, and their values.
#pragma once
#include "base/error.h"
#include "model/schema.h"

// Where one event of the profile that is being added goes.
typedef struct {
  EventId event;
  int64_t factor; // For the decimals that it lacks.
} EventMatch;

// Gives `into` the events and decimals that `from` needs, and sets a match for each of `from`'s.
bool merge_events(Profile *into, const Profile *from, EventMatch *matches, Error *error);

// Appends the values of one of `from`'s tables.
bool merge_values(const Table *table, Profile *into, const Profile *from, const EventMatch *matches,
                  Error *error);

// Gives the rows that are already there a zero for each event that was added since.
void merge_widen_values(Profile *profile, size_t old_event_count);

// Scales an event's values, if it has fewer decimals than that.
bool merge_raise_decimals(Profile *profile, EventId event, uint32_t decimals, Error *error);
