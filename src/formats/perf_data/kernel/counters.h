// The events that were opened, and which of them a record belongs to.
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "formats/perf_data/kernel/record.h"
#include "model/profile.h"

typedef struct {
  Attribute attribute;
  Str name;      // Empty until someone gives one.
  EventId event; // In the profile, from its first sample on; until then 0.
} Counter;

// A zeroed one is empty and ready.
typedef struct {
  VEC(Counter) all;
  Map by_id;
} Counters;

// `ids` holds those that the kernel gave its instances, one for each CPU or thread.
bool perf_counters_add(Counters *counters, Attribute attribute, Wire ids, Error *error);

// Both return null if there is none. The pointer holds until a counter is added.
Counter *perf_counters_find(const Counters *counters, uint64_t id);
Counter *perf_counters_of_record(const Counters *counters, const Record *record);

void perf_counters_free(Counters *counters);
