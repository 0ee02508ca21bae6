#include "formats/chrome/events.h"

#include "formats/scaled.h"

#include <glib.h>
#include <math.h>
#include <string.h>

void event_clear(TraceEvent *event) {
  event->bytes.count = event->arguments.count = event->nodes.count = 0;
  event->children.count = event->samples.count = event->deltas.count = 0;
  memset(event->fields, 0, sizeof event->fields);
}

void event_free(TraceEvent *event) {
  VEC_FREE(&event->bytes);
  VEC_FREE(&event->arguments);
  VEC_FREE(&event->nodes);
  VEC_FREE(&event->children);
  VEC_FREE(&event->samples);
  VEC_FREE(&event->deltas);
}

// A NUL follows each piece.
Piece event_keep(TraceEvent *event, Str text) {
  Piece piece = {event->bytes.count, text.size};
  VEC_RESERVE(&event->bytes, piece.start + text.size + 1);
  *(char *)mempcpy(event->bytes.items + piece.start, text.data, text.size) = '\0';
  event->bytes.count += text.size + 1;
  return piece;
}

static Str text_of(const TraceEvent *event, Piece piece) {
  return piece.size ? (Str){event->bytes.items + piece.start, piece.size} : STR("");
}

static Str field(const TraceEvent *event, EventField which) {
  return text_of(event, event->fields[which]);
}

static StringId intern(const TraceEvent *event, Trace *trace, Piece piece) {
  return strings_intern(&trace->texts, text_of(event, piece));
}

static LaneId lane_of(const TraceEvent *event, Trace *trace) {
  return trace_lane(trace, field(event, FIELD_PID), field(event, FIELD_TID));
}

static bool add_complete(const TraceEvent *event, Trace *trace, Record span, Error *error) {
  Str duration = field(event, FIELD_DURATION);
  duration = duration.size ? duration : field(event, FIELD_THREAD_DURATION);
  if (duration.size && !trace_parse_time(duration, "dur", &span.duration_ns, error))
    return false;
  if (!duration.size || span.duration_ns < 0) {
    oddity_note(&trace->timeless, span.name);
    return true;
  }
  int64_t end_ns = span.time_ns;
  if (!trace_add_time(&end_ns, span.duration_ns, error))
    return false;
  Lane *lane = &trace->lanes.items[span.group];
  lane->last_ns = MAX(lane->last_ns, end_ns);
  records_add(&trace->spans, span);
  if (event->fields[FIELD_AVERAGE].size)
    oddity_note(&trace->summaries, span.name);
  return true;
}

static bool add_span(const TraceEvent *event, Trace *trace, char phase, Error *error) {
  Record record = {.serial = trace->serial++ << 1 | (phase == 'E'),
                   .group = lane_of(event, trace),
                   .name = intern(event, trace, event->fields[FIELD_NAME])};
  if (!event->fields[FIELD_TIME].size) {
    oddity_note(&trace->timeless, record.name);
    return true;
  }
  if (!trace_parse_time(field(event, FIELD_TIME), "ts", &record.time_ns, error))
    return false;
  if (phase == 'X')
    return add_complete(event, trace, record, error);
  records_add(&trace->marks, record);
  return true;
}

static void add_metadata(const TraceEvent *event, Trace *trace) {
  Str kind = field(event, FIELD_NAME), name = field(event, FIELD_GIVEN_NAME);
  if (name.size && str_equal(kind, STR("process_name"))) {
    PartId part = trace_part(trace, field(event, FIELD_PID));
    trace->profile->parts.items[part].command = profile_intern(trace->profile, name);
  } else if (name.size && str_equal(kind, STR("thread_name"))) {
    LaneId lane = lane_of(event, trace);
    trace->lanes.items[lane].name = strings_intern(&trace->texts, name);
  }
}

static bool add_counter(const TraceEvent *event, Trace *trace, Error *error) {
  TrackPoint point;
  if (!event->fields[FIELD_TIME].size)
    return true;
  if (!trace_parse_time(field(event, FIELD_TIME), "ts", &point.time_ns, error))
    return false;
  AUTO_ARENA Arena arena = {0};
  Str name = field(event, FIELD_NAME), id = field(event, FIELD_ID);
  if (id.size)
    name = str_format(&arena, "%s[%s]", name.data, id.data);
  PartId part = trace_part(trace, field(event, FIELD_PID));
  StringId track_name = profile_intern(trace->profile, name);
  VEC_EACH (argument, &event->arguments) {
    char *end;
    point.value = g_ascii_strtod(text_of(event, argument->value).data, &end);
    if (*end || !isfinite(point.value))
      continue;
    point.track = trace_track(trace, part, track_name, text_of(event, argument->key));
    timeline_add_point(&trace->timeline, point);
  }
  return true;
}

bool event_add_sample(const TraceEvent *event, Sampled *sampled, Error *error) {
  int64_t time_ns;
  Trace *trace = sampled->trace;
  if (!event->fields[FIELD_STACK_FRAME].size || !event->fields[FIELD_TIME].size)
    return true;
  if (!trace_parse_time(field(event, FIELD_TIME), "ts", &time_ns, error))
    return false;
  sampled_add(sampled, sampled_lane(sampled, lane_of(event, trace)),
              intern(event, trace, event->fields[FIELD_STACK_FRAME]), time_ns);
  return true;
}

void event_add_frame(const TraceEvent *event, Sampled *sampled) {
  StringId id = intern(event, sampled->trace, event->fields[FIELD_ID]);
  sampled_define(sampled, SHARED_TREE, id, &(NamedFrame){.name = field(event, FIELD_NAME)});
  if (event->fields[FIELD_PARENT].size)
    sampled_link(sampled, SHARED_TREE, intern(event, sampled->trace, event->fields[FIELD_PARENT]),
                 id);
}

static void add_node(const TraceEvent *event, Sampled *sampled, SeriesId tree, size_t index) {
  const ProfileNode *node = &event->nodes.items[index];
  Trace *trace = sampled->trace;
  Str url = text_of(event, node->url);
  g_autofree char *path = g_filename_from_uri(url.data, NULL, NULL);
  NamedFrame frame = {.name = node->name.size ? text_of(event, node->name) : STR("(anonymous)")};
  frame.file = frame.defined_file = path ? str_from(path) : url;
  int64_t line; // From 0.
  if (scaled_parse(text_of(event, node->line), 0, &line) && line >= 0 && line < UINT32_MAX)
    frame.line = frame.defined_line = (uint32_t)line + 1;
  StringId id = intern(event, trace, node->id);
  sampled_define(sampled, tree, id, &frame);
  if (node->parent.size)
    sampled_link(sampled, tree, intern(event, trace, node->parent), id);
  size_t end = index + 1 < event->nodes.count ? node[1].first_child : event->children.count;
  for (size_t child = node->first_child; child < end; child++)
    sampled_link(sampled, tree, id, intern(event, trace, event->children.items[child]));
}

// A Profile event gives the thread and the start, and the ProfileChunk events of its id the rest.
static bool add_chunk(const TraceEvent *event, Sampled *sampled, StringId key, Error *error) {
  LaneId lane = lane_of(event, sampled->trace);
  SeriesId id = sampled_profile(sampled, lane, key);
  Series *series = &sampled->series.items[id];
  if (event->fields[FIELD_START_TIME].size) {
    series->lane = lane;
    if (!trace_parse_time(field(event, FIELD_START_TIME), "startTime", &series->start_ns, error))
      return false;
  }
  for (size_t i = 0; i < event->nodes.count; i++)
    add_node(event, sampled, id, i);
  for (size_t i = 0; i < MIN(event->samples.count, event->deltas.count); i++) {
    int64_t delta_ns;
    if (!trace_parse_time(text_of(event, event->deltas.items[i]), "a time delta", &delta_ns,
                          error) ||
        !trace_add_time(&series->elapsed_ns, delta_ns, error))
      return false;
    sampled_add(sampled, id, intern(event, sampled->trace, event->samples.items[i]),
                series->elapsed_ns);
  }
  return true;
}

bool event_add_profile(const TraceEvent *event, Sampled *sampled, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Str key = str_format(&arena, "whole %zu", sampled->series.count);
  return add_chunk(event, sampled, strings_intern(&sampled->trace->texts, key), error);
}

bool event_add(const TraceEvent *event, Sampled *sampled, Error *error) {
  Trace *trace = sampled->trace;
  Str phase = field(event, FIELD_PHASE), name = field(event, FIELD_NAME);
  switch (phase.size == 1 ? *phase.data : '\0') {
  case 'B':
  case 'E':
  case 'X':
    return add_span(event, trace, *phase.data, error);
  case 'M':
    add_metadata(event, trace);
    return true;
  case 'P':
    if (!str_equal(name, STR("Profile")) && !str_equal(name, STR("ProfileChunk")))
      return event_add_sample(event, sampled, error);
    return add_chunk(event, sampled, intern(event, trace, event->fields[FIELD_ID]), error);
  case 'C':
    trace->other_events++;
    return add_counter(event, trace, error);
  default:
    trace->other_events += phase.size > 0;
    return !str_equal(name, STR("CpuProfile")) || event_add_profile(event, sampled, error);
  }
}
