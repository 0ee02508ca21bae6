#include "formats/chrome/trace.h"

#include "formats/scaled.h"

#include <glib.h>

enum { NS_DECIMALS = 3, MOST_BYTES_QUOTED = 40 };

void trace_init(Trace *trace, Profile *profile) {
  *trace = (Trace){profile, stack_rows_new(profile), .timeline = {.profile = profile}};
  strings_init(&trace->texts);
}

void trace_free(Trace *trace) {
  stack_rows_free(trace->rows);
  strings_free(&trace->texts);
  map_free(&trace->parts);
  map_free(&trace->lane_ids);
  map_free(&trace->tracks);
  VEC_FREE(&trace->lanes);
  records_free(&trace->marks);
  records_free(&trace->spans);
}

// Returns 0 for an id that is a name, or is no system's.
static uint32_t system_id(Str text) {
  int64_t id;
  return scaled_parse(text, 0, &id) && id > 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
}

static Str id_as_name(Str text) {
  int64_t id;
  return scaled_parse(text, 0, &id) ? STR("") : text;
}

PartId trace_part(Trace *trace, Str pid) {
  uint32_t *id = map_slot(&trace->parts, (MapKey){strings_intern(&trace->texts, pid), 0});
  if (*id == MAP_ABSENT) {
    Part part = {system_id(pid), .command = profile_intern(trace->profile, id_as_name(pid))};
    *id = (PartId)VEC_PUSH(&trace->profile->parts, part);
  }
  return *id;
}

LaneId trace_lane(Trace *trace, Str pid, Str tid) {
  Lane lane = {trace_part(trace, pid), strings_intern(&trace->texts, tid), .last_ns = INT64_MIN};
  uint32_t *id = map_slot(&trace->lane_ids, (MapKey){lane.part, lane.tid});
  if (*id == MAP_ABSENT)
    *id = (LaneId)VEC_PUSH(&trace->lanes, lane);
  return *id;
}

ThreadId trace_thread(Trace *trace, LaneId id, bool is_beside_spans) {
  const Lane *lane = &trace->lanes.items[id];
  AUTO_ARENA Arena arena = {0};
  Str tid = trace_text(trace, lane->tid);
  Str name = lane->name ? trace_text(trace, lane->name) : id_as_name(tid);
  if (is_beside_spans)
    name = str_format(&arena, "%.*s%s(samples)", STR_ARGS(name), name.size ? " " : "");
  ThreadId thread = stack_rows_thread(trace->rows, lane->part, map_pack(id, is_beside_spans), name);
  trace->profile->threads.items[thread].system_id = system_id(tid);
  return thread;
}

TrackId trace_track(Trace *trace, PartId part, StringId name, Str series) {
  Track track = {part, name, .series = profile_intern(trace->profile, series)};
  uint32_t *id = map_slot(&trace->tracks, (MapKey){part, map_pack(track.name, track.series)});
  if (*id == MAP_ABSENT)
    *id = (TrackId)VEC_PUSH(&trace->profile->tracks, track);
  return *id;
}

static bool is_in_range(int64_t time_ns) {
  return time_ns > -TRACE_TIME_LIMIT_NS && time_ns < TRACE_TIME_LIMIT_NS;
}

bool trace_parse_time(Str text, const char *key, int64_t *time_ns, Error *error) {
  return (scaled_parse(text, NS_DECIMALS, time_ns) && is_in_range(*time_ns)) ||
         error_set(error,
                   "%s is '%.*s', not a number of microseconds within the limit of 146 years", key,
                   (int)MIN(text.size, MOST_BYTES_QUOTED), text.data);
}

bool trace_add_time(int64_t *time_ns, int64_t later_ns, Error *error) {
  return (!__builtin_add_overflow(*time_ns, later_ns, time_ns) && is_in_range(*time_ns)) ||
         error_set(error, "a time is past the limit of 146 years");
}
