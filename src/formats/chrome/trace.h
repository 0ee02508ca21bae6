// What is gathered from a trace before any of it can be turned into stacks.
#pragma once
#include "formats/records.h"
#include "formats/stack_rows.h"
#include "formats/timeline.h"

// Any two times are less than 63 bits apart.
#define TRACE_TIME_LIMIT_NS (INT64_C(1) << 62)

typedef uint32_t LaneId;

// The events of one pair of pid and tid.
typedef struct {
  PartId part;
  StringId tid, name;
  int64_t last_ns; // When its last span was seen to begin or end.
} Lane;

// How often something odd was seen, and the name of the first.
typedef struct {
  uint64_t count;
  StringId first;
} Oddity;

typedef struct {
  Profile *profile;
  StackRows *rows;
  Timeline timeline;
  Strings texts; // The StringIds of this folder are these, not the profile's.
  Map parts, lane_ids, tracks;
  VEC(Lane) lanes;
  Records marks; // B and E events by lane. The lowest bit of the serial is set for an E.
  Records spans; // By lane.
  uint64_t serial, other_events;
  Oddity timeless, unmatched, unclosed, overlapping, summaries;
  bool spans_take_time;
} Trace;

void trace_init(Trace *trace, Profile *profile);
void trace_free(Trace *trace);

static inline Str trace_text(const Trace *trace, StringId id) {
  return strings_get(&trace->texts, id);
}

static inline void oddity_note(Oddity *oddity, StringId name) {
  if (!oddity->count++)
    oddity->first = name;
}

// Ids may be any text; the number 7 and the string "7" are the same.
PartId trace_part(Trace *trace, Str pid);
LaneId trace_lane(Trace *trace, Str pid, Str tid);

// A lane has one thread for its spans, and beside that may have one for its samples.
ThreadId trace_thread(Trace *trace, LaneId id, bool is_beside_spans);

// `name` is one of the profile's strings, so that a long one is not looked up for each series.
TrackId trace_track(Trace *trace, PartId part, StringId name, Str series);

// Reads microseconds. `key` names them in an error.
bool trace_parse_time(Str text, const char *key, int64_t *time_ns, Error *error);
bool trace_add_time(int64_t *time_ns, int64_t later_ns, Error *error);
