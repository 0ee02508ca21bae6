// A message is a time, a kind, a subtype, and what those call for.
#include "record/qml/events.h"

enum {
  MESSAGE_EVENT,
  MESSAGE_RANGE_START,
  MESSAGE_RANGE_DATA,
  MESSAGE_RANGE_LOCATION,
  MESSAGE_RANGE_END,
  MESSAGE_COMPLETE,
  MESSAGE_PIXMAP,
  MESSAGE_SCENE,
  MESSAGE_MEMORY,
};

enum { EVENT_ANIMATION_TICK = 3, EVENT_END_TRACE, EVENT_START_TRACE };

static int64_t take_time(const QmlEvents *events, Stream *message) {
  int64_t time_ns = stream_take_64(message);
  return CLAMP(time_ns, 0, QML_TIME_LIMIT_NS / 2) + events->offset_ns;
}

static uint32_t take_position(Stream *message) {
  int32_t number = message->rest.size ? stream_take_32(message) : 0;
  return (uint32_t)MAX(number, 0);
}

static StringId take_string(QmlEvents *events, Stream *message) {
  g_autofree char *text = stream_take_string(message);
  return profile_intern(events->trace.whole->profile, str_from(text));
}

static void add_mark(QmlEvents *events, int64_t time_ns, uint32_t name) {
  records_add(&events->trace.marks, (Record){time_ns, .serial = events->serial++, .name = name});
}

static void settle_beginning(QmlEvents *events) {
  if (!events->begun.exists)
    return;
  uint32_t *site =
      map_slot(&events->site_ids, (MapKey){(uint64_t)events->begun.id, events->begun.site.kind});
  if (*site == MAP_ABSENT || events->begun.is_described || !events->begun.id)
    *site = qml_sites_add(&events->trace.whole->sites, events->begun.site);
  add_mark(events, events->begun.time_ns, *site);
  events->begun.exists = false;
}

static void take_range(QmlEvents *events, int64_t time_ns, int32_t kind, RangeKind range,
                       Stream *message) {
  __auto_type begun = &events->begun;
  if (kind == MESSAGE_RANGE_DATA) {
    begun->site.detail = take_string(events, message);
    begun->is_described = true;
  } else if (kind == MESSAGE_RANGE_LOCATION) {
    begun->site.url = take_string(events, message);
    begun->site.line = take_position(message);
    begun->site.column = take_position(message);
    begun->is_described = true;
  } else {
    settle_beginning(events);
    *begun =
        (__typeof__(*begun)){kind == MESSAGE_RANGE_START, .time_ns = time_ns, .site.kind = range};
    if (kind == MESSAGE_RANGE_END)
      add_mark(events, time_ns, MARK_END + range);
    else if (message->rest.size >= sizeof begun->id)
      begun->id = stream_take_64(message);
  }
}

static TracedEngine *find_engine(const QmlEvents *events, int32_t id) {
  VEC_EACH (engine, &events->engines)
    if (engine->id == id)
      return engine;
  return NULL;
}

// Once any engine has stopped, Qt announces an end for all of them, and again with each flush. Only
// the last one's is certain, since the trace is then complete.
bool qml_events_awaits_engine(const QmlEvents *events, int32_t id) {
  const TracedEngine *engine = find_engine(events, id);
  return engine && (!engine->has_ended || events->engines.count == 1);
}

void qml_events_forget_engine(QmlEvents *events, int32_t id) {
  TracedEngine *engine = find_engine(events, id);
  if (engine)
    *engine = events->engines.items[--events->engines.count];
}

static void note_engine(QmlEvents *events, int32_t id, bool starts) {
  enum { MOST_ENGINES = 1024 };
  TracedEngine *engine = find_engine(events, id);
  if (engine)
    engine->has_ended = !starts;
  else if (starts && events->engines.count < MOST_ENGINES)
    VEC_PUSH(&events->engines, (TracedEngine){.id = id});
  events->is_complete &= !starts;
}

static void take_event(QmlEvents *events, int64_t time_ns, int32_t subtype, Stream *message) {
  if (subtype == EVENT_ANIMATION_TICK) {
    int32_t rate_hz = stream_take_32(message), count = stream_take_32(message);
    qml_levels_add_animations(&events->trace.levels, time_ns, rate_hz, count);
  }
  if (subtype == EVENT_START_TRACE && !events->has_started) {
    events->has_started = true;
    events->trace.start_ns = time_ns;
  }
  while ((subtype == EVENT_START_TRACE || subtype == EVENT_END_TRACE) && message->rest.size)
    note_engine(events, stream_take_32(message), subtype == EVENT_START_TRACE);
}

static void take_pixmap(QmlEvents *events, int64_t time_ns, uint32_t change, Stream *message) {
  g_autofree char *url = stream_take_string(message);
  PixmapEvent event = {.change = change};
  if (change == PIXMAP_SIZE_KNOWN) {
    event.width = stream_take_32(message);
    event.height = stream_take_32(message);
  } else if (change == PIXMAP_CACHE_CHANGED) {
    event.count = stream_take_32(message);
  }
  qml_levels_add_pixmap(&events->trace.levels, time_ns, str_from(url), event);
}

static void take_scene_step(QmlEvents *events, int64_t time_ns, uint32_t step, Stream *message) {
  int64_t stages_ns[SCENE_STAGE_COUNT] = {0};
  for (size_t i = 0; i < SCENE_STAGE_COUNT && message->rest.size; i++)
    stages_ns[i] = stream_take_64(message);
  qml_scene_add_step(&events->trace.scene, time_ns, step, stages_ns);
}

bool qml_events_take(QmlEvents *events, Stream message) {
  int64_t time_ns = take_time(events, &message);
  int32_t kind = stream_take_32(&message);
  int32_t subtype = kind == MESSAGE_COMPLETE ? 0 : stream_take_32(&message);
  if (message.has_overrun)
    return false;
  if (kind >= MESSAGE_RANGE_START && kind <= MESSAGE_RANGE_END) {
    if (subtype >= 0 && subtype < RANGE_KIND_COUNT)
      take_range(events, time_ns, kind, (RangeKind)subtype, &message);
  } else if (kind == MESSAGE_MEMORY) {
    qml_levels_add_memory(&events->trace.levels, time_ns, (uint32_t)subtype,
                          stream_take_64(&message));
  } else if (kind == MESSAGE_EVENT) {
    take_event(events, time_ns, subtype, &message);
  } else if (kind == MESSAGE_PIXMAP) {
    take_pixmap(events, time_ns, (uint32_t)subtype, &message);
  } else if (kind == MESSAGE_SCENE) {
    take_scene_step(events, time_ns, (uint32_t)subtype, &message);
  } else if (kind == MESSAGE_COMPLETE) {
    events->is_complete = true;
    events->engines.count = 0;
  }
  return !message.has_overrun;
}

void qml_events_take_message(QmlEvents *events, Stream message) {
  stream_take_bytes(&message); // "MESSAGE"
  stream_take_32(&message);    // Its severity.
  Str text = stream_take_bytes(&message);
  stream_take_bytes(&message); // The file, line, function and category.
  stream_take_32(&message);
  stream_take_bytes(&message);
  stream_take_bytes(&message);
  int64_t time_ns = take_time(events, &message);
  qml_trace_add_message(&events->trace, (Record){time_ns, .serial = events->serial++}, text);
}

bool qml_events_finish(QmlEvents *events, Error *error) {
  settle_beginning(events);
  return qml_trace_finish(&events->trace, error);
}

void qml_events_free(QmlEvents *events) {
  qml_trace_free(&events->trace);
  map_free(&events->site_ids);
  VEC_FREE(&events->engines);
}
