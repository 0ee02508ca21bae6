#include "analysis/time_events.h"

EventId event_named(const Profile *profile, Str name) {
  for (EventId id = 0; id < profile->events.count; id++)
    if (str_equal(profile_string(profile, profile->events.items[id].name), name))
      return id;
  return NO_EVENT;
}

static bool is_whole(const Profile *profile, EventId event) {
  return event != NO_EVENT && !profile->events.items[event].decimals;
}

TimeEvents time_events_find(const Profile *profile) {
  EventId cpu = event_named(profile, STR(CPU_EVENT));
  EventId off_cpu = event_named(profile, STR(OFF_CPU_EVENT));
  return (TimeEvents){is_whole(profile, cpu) && is_whole(profile, off_cpu), cpu, off_cpu};
}
