// The events of a recording, as its settings choose them.
#pragma once
#include "model/profile.h"
#include "translator/protocol.h"

// Ir, then those that are on, in the order of their kinds.
void events_add(Profile *profile, const Settings *settings);

static inline EventId events_column(uint32_t events, EventKind event) {
  return event == EVENT_NONE ? 0 : 1 + event_position(events, event);
}

// Puts the sizes of the caches in each part's description, as Valgrind's tools word them.
void events_describe_parts(Profile *profile, const Settings *settings);
