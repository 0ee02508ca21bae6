// What a benchmark can measure. Users call these measures.
#pragma once
#include "base/error.h"
#include "base/str.h"

#include <stdint.h>

typedef enum { METHOD_NATIVE, METHOD_COUNT, METHOD_HEAP, METHOD_SAMPLE, METHOD_TOTAL } Method;

typedef enum {
  GAUGE_INSTRUCTIONS,
  GAUGE_CYCLES,
  GAUGE_ALLOCATIONS,
  GAUGE_ALLOCATED,
  GAUGE_PEAK_HEAP,
  GAUGE_LEAKED,
  GAUGE_TEMPORARY,
  GAUGE_PEAK_RESIDENT,
  GAUGE_WALL,
  GAUGE_CPU,
  GAUGE_OFF_CPU,
  GAUGE_ENERGY,
  GAUGE_FRAME_P50,
  GAUGE_FRAME_P95,
  GAUGE_FRAME_P99,
  GAUGE_COUNT,
} GaugeId;

typedef struct {
  const char *name, *unit;
  Method method;
  // The event that is measured; or for the native method, the one that can explain a change.
  const char *event;
  Method recorder;
  // A change is not clear unless it passes both, since runs in a row cannot show slow drift.
  double least_share;
  int64_t least_change;
  unsigned percentile; // If it is one of the frames' times, and so no event's total.
} Gauge;

extern const Gauge GAUGES[GAUGE_COUNT];

// Commands, and parts of file names. The first is null.
extern const char *const METHOD_NAMES[METHOD_TOTAL];

typedef uint32_t GaugeSet; // A bit for each.

static inline bool gauges_have(GaugeSet set, GaugeId id) {
  return set >> id & 1;
}

// By its name, or that of the event that it is.
bool gauge_find(Str name, GaugeId *id, Error *error);

// Takes the next item off a list with commas or spaces between them. False if there is none.
bool gauges_next_item(Str *list, Str *item);

// Adds those of such a list, in which "heap", "time" and "frames" stand for several.
bool gauges_parse(Str list, GaugeSet *set, Error *error);
