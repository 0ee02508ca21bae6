#include "analysis/time_events.h"

EventId event_named(const Profile *profile, Str name) {
  for (EventId id = 0; id < profile->events.count; id++)
    if (str_equal(profile_string(profile, profile->events.items[id].name), name))
      return id;
  return NO_EVENT;
}

TimeEvents time_events_find(const Profile *profile) {
  EventId cpu = event_named(profile, STR(CPU_EVENT));
  EventId off_cpu = event_named(profile, STR(OFF_CPU_EVENT));
  return (TimeEvents){cpu != NO_EVENT && off_cpu != NO_EVENT, cpu, off_cpu};
}
