#include "formats/perf_data/kernel/counters.h"

bool perf_counters_add(Counters *counters, Attribute attribute, Wire ids, Error *error) {
  if (counters->all.count == PROFILE_EVENT_LIMIT)
    return error_set(error, "there are more events than the limit of 1,024");
  uint32_t index = VEC_PUSH(&counters->all, (Counter){.attribute = attribute});
  while (wire_left(&ids) >= sizeof(uint64_t)) {
    uint64_t id = wire_u64(&ids);
    if (id) // Not the kernel's, but the end of an attribute that understates its size.
      *map_slot(&counters->by_id, (MapKey){.first = id}) = index;
  }
  return true;
}

Counter *perf_counters_find(const Counters *counters, uint64_t id) {
  if (counters->all.count == 1)
    return counters->all.items;
  uint32_t index = map_get(&counters->by_id, (MapKey){.first = id});
  return index == MAP_ABSENT ? NULL : &counters->all.items[index];
}

// Events whose layouts differ still keep their ids at one place, so any of them can find it.
// The records that perf makes up have the id 0 and the layout of the first event.
Counter *perf_counters_of_record(const Counters *counters, const Record *record) {
  if (counters->all.count <= 1)
    return counters->all.items;
  Counter *first = counters->all.items;
  uint64_t id = record_origin(record, &first->attribute).event_id;
  Counter *counter = perf_counters_find(counters, id);
  return counter || (id && record->type == PERF_RECORD_SAMPLE) ? counter : first;
}

void perf_counters_free(Counters *counters) {
  VEC_FREE(&counters->all);
  map_free(&counters->by_id);
}
