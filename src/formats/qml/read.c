// <trace> holds <eventData>, whose each <event> describes a type, and <profilerDataModel>, whose
// each <range> is one event of such a type.
#include "formats/qml/read.h"

#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/qml/trace.h"
#include "formats/scaled.h"
#include "formats/xml_stream.h"

#include <glib.h>

// The first are the kinds of range. Old files give the number in place of the name.
enum {
  TYPE_EVENT = RANGE_KIND_COUNT,
  TYPE_PIXMAP,
  TYPE_SCENE,
  TYPE_MEMORY,
  TYPE_MESSAGE,
  TYPE_OTHER
};
static const char *const TYPE_NAMES[TYPE_OTHER] = {
    "Painting", "Compiling",   "Creating",   "Binding",          "HandlingSignal", "Javascript",
    "Event",    "PixmapCache", "SceneGraph", "MemoryAllocation", "DebugMessage"};

typedef enum {
  FIELD_OTHER,
  FIELD_EVENT,
  FIELD_TYPE,
  FIELD_FILE,
  FIELD_DETAILS,
  FIELD_LINE,
  FIELD_COLUMN,
  FIELD_SUBTYPE
} Field;
static const struct {
  const char *name;
  Field field;
} FIELDS[] = {
    {"event", FIELD_EVENT},
    {"type", FIELD_TYPE},
    {"filename", FIELD_FILE},
    {"details", FIELD_DETAILS},
    {"line", FIELD_LINE},
    {"column", FIELD_COLUMN},
    {"cacheEventType", FIELD_SUBTYPE},
    {"sgEventType", FIELD_SUBTYPE},
    {"memoryEventType", FIELD_SUBTYPE},
};

enum { MOST_BYTES_QUOTED = 40, KIND_SHIFT = 56 };

typedef struct {
  uint32_t type, subtype;
  Site site;
  SiteId site_id;
} EventType;

typedef struct {
  QmlTrace trace;
  Profile *profile;
  Error *error;
  Field open[XML_DEPTH_LIMIT + 1];
  size_t depth;
  VEC(EventType) types;
  Map type_ids;
  uint64_t serial;
} Reader;

bool qtd_recognize(Str head) {
  return str_starts_with(str_trim_start(head), STR("<")) &&
         memmem(head.data, head.size, "<trace ", strlen("<trace ")) &&
         (memmem(head.data, head.size, "traceStart", strlen("traceStart")) ||
          memmem(head.data, head.size, "<eventData", strlen("<eventData")));
}

// What is absent is 0.
static bool parse_number(Reader *reader, const char *name, Str text, int64_t *value) {
  *value = 0;
  return !text.size ||
         (scaled_parse(text, 0, value) && *value > -QML_TIME_LIMIT_NS &&
          *value < QML_TIME_LIMIT_NS) ||
         error_set(reader->error, "%s is '%.*s', not a number of at most 18 digits", name,
                   (int)MIN(text.size, MOST_BYTES_QUOTED), text.data);
}

static bool read_number(Reader *reader, XmlAttributes attributes, const char *name,
                        int64_t *value) {
  return parse_number(reader, name, xml_attribute(attributes, name), value);
}

static bool open_type(Reader *reader, XmlAttributes attributes) {
  int64_t index;
  if (!read_number(reader, attributes, "index", &index))
    return false;
  uint32_t *id = map_slot(&reader->type_ids, (MapKey){(uint64_t)index, 0});
  if (*id != MAP_ABSENT)
    return error_set(reader->error, "event %" G_GINT64_FORMAT " is described twice", index);
  *id = (uint32_t)VEC_PUSH(&reader->types, (EventType){.type = TYPE_OTHER, .site_id = MAP_ABSENT});
  return true;
}

// qmlprofiler gives the ranges of one kind that lie within one outermost call each other's ends,
// and so some negative lengths. All beginnings and ends are true, so they are paired anew.
static bool add_range(Reader *reader, EventType *type, int64_t start_ns, XmlAttributes attributes) {
  int64_t duration_ns;
  if (!read_number(reader, attributes, "duration", &duration_ns))
    return false;
  int64_t end_ns = start_ns + duration_ns;
  if (end_ns < 0 || end_ns >= QML_TIME_LIMIT_NS)
    return error_set(reader->error, "a range ends before the trace's clock starts, or 36 years on");
  type->site.kind = type->type;
  if (type->site_id == MAP_ABSENT)
    type->site_id = qml_sites_add(&reader->trace.whole->sites, type->site);
  // At one instant, ends come first, then the longest beginning, and a binding before its script.
  uint64_t serial = (uint64_t)type->type << KIND_SHIFT | reader->serial++;
  records_add(&reader->trace.marks,
              (Record){start_ns, MAX(duration_ns, 0), serial, .name = type->site_id});
  records_add(&reader->trace.marks, (Record){end_ns, duration_ns ? INT64_MAX : -1, serial,
                                             .name = MARK_END + type->type});
  return true;
}

static bool add_scene_step(Reader *reader, uint32_t step, int64_t time_ns,
                           XmlAttributes attributes) {
  static const char *const NAMES[SCENE_STAGE_COUNT] = {"timing1", "timing2", "timing3", "timing4",
                                                       "timing5"};
  int64_t stages_ns[SCENE_STAGE_COUNT];
  for (size_t i = 0; i < SCENE_STAGE_COUNT; i++)
    if (!read_number(reader, attributes, NAMES[i], &stages_ns[i]))
      return false;
  qml_scene_add_step(&reader->trace.scene, time_ns, step, stages_ns);
  return true;
}

static bool add_level(Reader *reader, const EventType *type, int64_t time_ns,
                      XmlAttributes attributes) {
  Levels *levels = &reader->trace.levels;
  int64_t amount, width, height, rate_hz, count;
  if (type->type == TYPE_MEMORY) {
    if (!read_number(reader, attributes, "amount", &amount))
      return false;
    qml_levels_add_memory(levels, time_ns, type->subtype, amount);
  } else if (type->type == TYPE_PIXMAP) {
    if (!read_number(reader, attributes, "width", &width) ||
        !read_number(reader, attributes, "height", &height))
      return false;
    qml_levels_add_pixmap(levels, time_ns, profile_string(reader->profile, type->site.url),
                          (PixmapEvent){type->subtype, width, .height = height});
  } else if (xml_attribute(attributes, "animationcount").size) {
    if (!read_number(reader, attributes, "framerate", &rate_hz) ||
        !read_number(reader, attributes, "animationcount", &count))
      return false;
    qml_levels_add_animations(levels, time_ns, rate_hz, count);
  }
  return true;
}

static bool add_event(Reader *reader, XmlAttributes attributes) {
  Str start = xml_attribute(attributes, "startTime"),
      named = xml_attribute(attributes, "eventIndex");
  int64_t time_ns, index;
  if (!start.size || !named.size)
    return error_set(reader->error, "a range lacks its startTime or its eventIndex");
  if (!parse_number(reader, "startTime", start, &time_ns) ||
      !parse_number(reader, "eventIndex", named, &index))
    return false;
  uint32_t id = map_get(&reader->type_ids, (MapKey){(uint64_t)index, 0});
  if (id == MAP_ABSENT)
    return error_set(reader->error,
                     "a range is of event %" G_GINT64_FORMAT ", which is not described", index);
  if (time_ns < 0)
    return error_set(reader->error, "a range has a negative startTime");
  EventType *type = &reader->types.items[id];
  if (type->type < RANGE_KIND_COUNT)
    return add_range(reader, type, time_ns, attributes);
  if (type->type == TYPE_SCENE)
    return add_scene_step(reader, type->subtype, time_ns, attributes);
  if (type->type != TYPE_MESSAGE)
    return add_level(reader, type, time_ns, attributes);
  qml_trace_add_message(&reader->trace, (Record){.time_ns = time_ns, .serial = reader->serial++},
                        xml_attribute(attributes, "text"));
  return true;
}

static bool open_element(void *context, const char *name, XmlAttributes attributes) {
  Reader *reader = context;
  Field parent = reader->open[reader->depth], *field = &reader->open[++reader->depth];
  *field = FIELD_OTHER;
  if (!strcmp(name, "range"))
    return add_event(reader, attributes);
  if (!strcmp(name, "trace"))
    return read_number(reader, attributes, "traceStart", &reader->trace.start_ns);
  for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
    if (!strcmp(name, FIELDS[i].name) && (parent == FIELD_EVENT || FIELDS[i].field == FIELD_EVENT))
      *field = FIELDS[i].field;
  return *field != FIELD_EVENT || open_type(reader, attributes);
}

static uint32_t find_type(Str text) {
  int64_t number;
  if (scaled_parse(text, 0, &number))
    return number >= 0 && number < RANGE_KIND_COUNT ? (uint32_t)number : TYPE_OTHER;
  uint32_t type = 0;
  while (type < TYPE_OTHER && !str_equal(text, str_from(TYPE_NAMES[type])))
    type++;
  return type;
}

static bool close_element(void *context, Str text) {
  Reader *reader = context;
  Field field = reader->open[reader->depth--];
  if (field <= FIELD_EVENT)
    return true;
  EventType *type = &reader->types.items[reader->types.count - 1];
  int64_t number;
  if (field == FIELD_TYPE)
    type->type = find_type(text);
  else if (field == FIELD_FILE || field == FIELD_DETAILS)
    *(field == FIELD_FILE ? &type->site.url : &type->site.detail) =
        profile_intern(reader->profile, text);
  else if (parse_number(reader, "an element", text, &number))
    *(field == FIELD_LINE     ? &type->site.line
      : field == FIELD_COLUMN ? &type->site.column
                              : &type->subtype) = (uint32_t)CLAMP(number, 0, INT32_MAX);
  else
    return false;
  return true;
}

bool qtd_read(Input *input, Profile *profile, Error *error) {
  static const XmlVisitor VISITOR = {open_element, close_element, "range"};
  QmlProfile whole;
  qml_profile_init(&whole, profile);
  Reader reader = {qml_trace_new(&whole, 0, STR("")), profile, .error = error};
  bool is_read = xml_stream_read(input, &VISITOR, &reader, error);
  if (reader.depth)
    profile->parts.items[reader.trace.part].flags |= PART_IS_CUT_SHORT;
  is_read = is_read && (qml_trace_finish(&reader.trace, error) ||
                        error_prefix(error, "%s: ", input_name(input)));
  if (is_read)
    qml_profile_finish(&whole);
  qml_trace_free(&reader.trace);
  qml_profile_free(&whole);
  VEC_FREE(&reader.types);
  map_free(&reader.type_ids);
  return is_read;
}
