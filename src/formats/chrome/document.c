#include "formats/chrome/document.h"

#include "base/memory.h"
#include "formats/chrome/events.h"
#include "formats/chrome/json_stream.h"

#include <glib.h>
#include <string.h>

// The objects and arrays that matter.
typedef enum {
  IN_OTHER,
  IN_NOTHING,
  IN_TOP,
  IN_EVENTS,
  IN_EVENT,
  IN_ARGUMENTS,
  IN_DATA,
  IN_PROFILE,
  IN_NODES,
  IN_NODE,
  IN_CALL_FRAME,
  IN_CHILDREN,
  IN_SAMPLES, // V8's numbers of nodes, or the trace's objects.
  IN_SAMPLE,
  IN_DELTAS,
  IN_FRAMES,
  IN_FRAME,
} Place;

typedef struct {
  Place outer;
  const char *key; // Null for any.
  bool is_array;
  Place inner;
} Step;

static const Step STEPS[] = {
    {IN_EVENTS, NULL, false, IN_EVENT},        {IN_EVENT, "args", false, IN_ARGUMENTS},
    {IN_ARGUMENTS, "data", false, IN_DATA},    {IN_DATA, "cpuProfile", false, IN_PROFILE},
    {IN_DATA, "timeDeltas", true, IN_DELTAS},  {IN_PROFILE, "nodes", true, IN_NODES},
    {IN_PROFILE, "samples", true, IN_SAMPLES}, {IN_PROFILE, "timeDeltas", true, IN_DELTAS},
    {IN_NODES, NULL, false, IN_NODE},          {IN_NODE, "callFrame", false, IN_CALL_FRAME},
    {IN_NODE, "children", true, IN_CHILDREN},  {IN_SAMPLES, NULL, false, IN_SAMPLE},
    {IN_FRAMES, NULL, false, IN_FRAME},        {IN_NOTHING, NULL, true, IN_EVENTS},
    {IN_NOTHING, NULL, false, IN_TOP},         {IN_TOP, "traceEvents", true, IN_EVENTS},
    {IN_TOP, "samples", true, IN_SAMPLES},     {IN_TOP, "stackFrames", false, IN_FRAMES},
    {IN_TOP, "nodes", true, IN_NODES},         {IN_TOP, "timeDeltas", true, IN_DELTAS},
};

#define KEY(literal)                                                                               \
  { literal, sizeof(literal) - 1 }

static const Str EVENT_KEYS[] = {
    [FIELD_PHASE] = KEY("ph"),
    [FIELD_NAME] = KEY("name"),
    [FIELD_PID] = KEY("pid"),
    [FIELD_TID] = KEY("tid"),
    [FIELD_TIME] = KEY("ts"),
    [FIELD_DURATION] = KEY("dur"),
    [FIELD_THREAD_DURATION] = KEY("tdur"),
    [FIELD_ID] = KEY("id"),
    [FIELD_STACK_FRAME] = KEY("sf"),
    [FIELD_PARENT] = KEY("parent"),
};

// No key that matters is longer, but for a counter's series or the id of a frame.
enum { KEY_SIZE = 256, LONGEST_NUMBER = 64 };

typedef struct {
  Sampled *sampled;
  Error *error;
  Place places[JSON_DEPTH_LIMIT + 1];
  size_t depth;
  char key[KEY_SIZE];
  size_t key_size;
  TraceEvent event;
  bool has_events;
  bool is_bare_profile; // A .cpuprofile: V8's profile with no trace around it.
} Document;

static bool key_is(const Document *document, const char *key) {
  return strcmp(document->key, key) == 0;
}

static void on_key(void *context, Str key) {
  Document *document = context;
  if (document->places[document->depth] == IN_OTHER)
    return;
  document->key_size = MIN(key.size, KEY_SIZE - 1);
  *(char *)mempcpy(document->key, key.data, document->key_size) = '\0';
}

static Piece keep_key(Document *document) {
  return event_keep(&document->event, (Str){document->key, document->key_size});
}

static Place find_place(const Document *document, bool is_array) {
  Place outer = document->places[document->depth];
  for (const Step *step = STEPS; outer != IN_OTHER && step < STEPS + COUNT_OF(STEPS); step++)
    if (step->outer == outer && step->is_array == is_array &&
        (!step->key || key_is(document, step->key)))
      return step->inner;
  return IN_OTHER;
}

static void on_open(void *context, bool is_array) {
  Document *document = context;
  TraceEvent *event = &document->event;
  Place place = find_place(document, is_array);
  document->is_bare_profile |= place == IN_NODES && document->depth == 1;
  document->places[++document->depth] = place;
  document->has_events |= place == IN_EVENTS || place == IN_SAMPLES;
  if (place == IN_EVENT || place == IN_SAMPLE || place == IN_FRAME)
    event_clear(event);
  if (place == IN_FRAME)
    event->fields[FIELD_ID] = keep_key(document);
  if (place == IN_NODE)
    VEC_PUSH(&event->nodes, (ProfileNode){.first_child = event->children.count});
}

static bool on_close(void *context) {
  Document *document = context;
  TraceEvent *event = &document->event;
  Place place = document->places[document->depth--];
  if (place != IN_EVENT && place != IN_SAMPLE && place != IN_FRAME)
    return true;
  if (place == IN_FRAME)
    event_add_frame(event, document->sampled);
  bool is_added = place == IN_FRAME || (place == IN_EVENT ? event_add : event_add_sample)(
                                           event, document->sampled, document->error);
  event_clear(event);
  return is_added;
}

static Piece *find_event_field(Document *document) {
  for (size_t i = 0; i < COUNT_OF(EVENT_KEYS); i++)
    if (EVENT_KEYS[i].size == document->key_size && key_is(document, EVENT_KEYS[i].data))
      return &document->event.fields[i];
  return NULL;
}

static Piece *find_node_field(Document *document) {
  ProfileNode *node = &document->event.nodes.items[document->event.nodes.count - 1];
  return key_is(document, "id")             ? &node->id
         : key_is(document, "parent")       ? &node->parent
         : key_is(document, "functionName") ? &node->name
         : key_is(document, "url")          ? &node->url
         : key_is(document, "lineNumber")   ? &node->line
                                            : NULL;
}

// Bazel writes a counter's values as strings.
static Piece *find_argument(Document *document, Str text) {
  TraceEvent *event = &document->event;
  if (key_is(document, "name"))
    return &event->fields[FIELD_GIVEN_NAME];
  if (key_is(document, "avg ms"))
    return &event->fields[FIELD_AVERAGE];
  if (!text.size || text.size > LONGEST_NUMBER ||
      !(g_ascii_isdigit(*text.data) || *text.data == '-'))
    return NULL;
  Argument argument = {.key = keep_key(document)};
  size_t row = VEC_PUSH(&event->arguments, argument);
  return &event->arguments.items[row].value;
}

static void on_value(void *context, Str text) {
  Document *document = context;
  TraceEvent *event = &document->event;
  Piece *piece = NULL;
  switch (document->places[document->depth]) {
  case IN_EVENT:
  case IN_SAMPLE:
  case IN_FRAME:
    piece = find_event_field(document);
    break;
  case IN_ARGUMENTS:
    piece = find_argument(document, text);
    break;
  case IN_TOP:
  case IN_DATA:
  case IN_PROFILE:
    piece = key_is(document, "startTime") ? &event->fields[FIELD_START_TIME] : NULL;
    break;
  case IN_NODE:
  case IN_CALL_FRAME:
    piece = find_node_field(document);
    break;
  case IN_CHILDREN:
    VEC_PUSH(&event->children, event_keep(event, text));
    break;
  case IN_SAMPLES:
    VEC_PUSH(&event->samples, event_keep(event, text));
    break;
  case IN_DELTAS:
    VEC_PUSH(&event->deltas, event_keep(event, text));
    break;
  default:
    break;
  }
  if (piece)
    *piece = event_keep(event, text);
}

bool document_read(Input *input, Sampled *sampled, Error *error) {
  static const JsonVisitor VISITOR = {on_open, on_close, on_key, on_value};
  Document document = {sampled, error, .places = {IN_NOTHING}};
  bool is_whole, is_read = json_stream_read(input, &VISITOR, &document, &is_whole, error);
  if (!is_whole)
    input_note_cut_short(input);
  if (is_read && is_whole && !document.has_events)
    is_read = error_set(error, "%s: this JSON has no traceEvents, so it is not a Chrome trace",
                        input_name(input));
  if (is_read && document.is_bare_profile)
    is_read = event_add_profile(&document.event, sampled, error) ||
              error_prefix(error, "%s: ", input_name(input));
  event_free(&document.event);
  return is_read;
}
