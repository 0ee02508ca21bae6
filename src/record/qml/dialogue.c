// A packet is its little-endian size, the name of a service, and that service's messages.
#include "record/qml/dialogue.h"

#include "base/memory.h"

#define PROFILER "CanvasFrameRate"
#define ENGINE_CONTROL "EngineControl"
#define MESSAGES "DebugMessages"

enum { GREETING = 0, PROTOCOL_VERSION = 1, ALL_ENGINES = -1 };
enum { ENGINE_WILL_START = 0, ENGINE_WILL_STOP = 2, ENGINE_IS_GONE = 3 };
enum { LET_ENGINE_START, LET_ENGINE_STOP };
enum { PACKET_LIMIT = 256 << 20, GREETING_LIMIT = 64 << 10 };

// A bit for each that Qt has, up to its messages; less the user's keys and mouse.
enum { INPUT_FEATURE = 1 << 10, FEATURES = (1 << 12) - 1 - INPUT_FEATURE };

static void send_packet(Dialogue *dialogue, const GByteArray *packet) {
  uint32_t size = GUINT32_TO_LE(packet->len + sizeof size);
  g_byte_array_append(dialogue->replies, (const guint8 *)&size, sizeof size);
  g_byte_array_append(dialogue->replies, packet->data, packet->len);
}

static void send_message(Dialogue *dialogue, const char *service, const GByteArray *message) {
  g_autoptr(GByteArray) packet = g_byte_array_new();
  stream_put_ascii(packet, service);
  stream_put_bytes(packet, message);
  send_packet(dialogue, packet);
}

static void greet(Dialogue *dialogue) {
  static const char *const SERVICES[] = {PROFILER, ENGINE_CONTROL, MESSAGES};
  g_autoptr(GByteArray) packet = g_byte_array_new();
  stream_put_ascii(packet, "QDeclarativeDebugServer");
  stream_put(packet, GREETING, sizeof(int32_t));
  stream_put(packet, PROTOCOL_VERSION, sizeof(int32_t));
  stream_put(packet, COUNT_OF(SERVICES), sizeof(int32_t));
  for (size_t i = 0; i < COUNT_OF(SERVICES); i++)
    stream_put_ascii(packet, SERVICES[i]);
  stream_put(packet, STREAM_VERSION, sizeof(int32_t));
  stream_put(packet, true, 1); // A packet may hold several messages.
  send_packet(dialogue, packet);
}

static void switch_profiler(Dialogue *dialogue, bool is_on) {
  g_autoptr(GByteArray) message = g_byte_array_new();
  stream_put(message, is_on, 1);
  stream_put(message, (uint32_t)ALL_ENGINES, sizeof(int32_t));
  if (is_on) {
    stream_put(message, FEATURES, sizeof(uint64_t));
    stream_put(message, QML_FLUSH_MS, sizeof(uint32_t));
    stream_put(message, true, 1); // A site need be described only once.
  }
  send_message(dialogue, PROFILER, message);
}

static void command_engine(Dialogue *dialogue, uint32_t command, int32_t engine) {
  g_autoptr(GByteArray) message = g_byte_array_new();
  stream_put(message, command, sizeof(int32_t));
  stream_put(message, (uint32_t)engine, sizeof(int32_t));
  send_message(dialogue, ENGINE_CONTROL, message);
}

Dialogue qml_dialogue_new(QmlTrace trace, int64_t offset_ns) {
  Dialogue dialogue = {
      {trace, .offset_ns = offset_ns}, g_byte_array_new(), .replies = g_byte_array_new()};
  greet(&dialogue);
  return dialogue;
}

void qml_dialogue_free(Dialogue *dialogue) {
  qml_events_free(&dialogue->events);
  g_byte_array_unref(dialogue->received);
  g_byte_array_unref(dialogue->replies);
  VEC_FREE(&dialogue->leaving);
}

void qml_dialogue_stop(Dialogue *dialogue) {
  switch_profiler(dialogue, false);
}

static bool fail_foreign(Error *error) {
  return error_set(error, "it does not speak Qt's debugging protocol");
}

static bool take_greeting(Dialogue *dialogue, const char *name, Stream *packet, Error *error) {
  if (strcmp(name, "QDeclarativeDebugClient") || stream_take_32(packet) != GREETING ||
      stream_take_32(packet) != PROTOCOL_VERSION)
    return fail_foreign(error);
  for (int32_t count = stream_take_32(packet); count > 0 && packet->rest.size; count--) {
    g_autofree char *service = stream_take_string(packet);
    dialogue->is_greeted |= !strcmp(service, PROFILER);
  }
  if (!dialogue->is_greeted)
    return error_set(error,
                     "it offers no profiler; end its -qmljsdebugger with ,services:" QML_SERVICES);
  switch_profiler(dialogue, true);
  return true;
}

static void take_engine_news(Dialogue *dialogue, Stream message) {
  int32_t news = stream_take_32(&message), engine = stream_take_32(&message);
  if (news == ENGINE_WILL_START)
    command_engine(dialogue, LET_ENGINE_START, engine);
  else if (news == ENGINE_WILL_STOP)
    VEC_PUSH(&dialogue->leaving, engine);
  else if (news == ENGINE_IS_GONE)
    qml_events_forget_engine(&dialogue->events, engine);
}

// An engine that went at once would take with it the events that are still on their way.
static void release_engines(Dialogue *dialogue) {
  size_t kept = 0;
  VEC_EACH (engine, &dialogue->leaving)
    if (qml_events_awaits_engine(&dialogue->events, *engine))
      dialogue->leaving.items[kept++] = *engine;
    else
      command_engine(dialogue, LET_ENGINE_STOP, *engine);
  dialogue->leaving.count = kept;
}

static bool take_packet(Dialogue *dialogue, Stream packet, Error *error) {
  g_autofree char *service = stream_take_string(&packet);
  if (!dialogue->is_greeted)
    return take_greeting(dialogue, service, &packet, error);
  bool is_profiler = !strcmp(service, PROFILER), is_control = !strcmp(service, ENGINE_CONTROL);
  while (packet.rest.size && (is_profiler || is_control || !strcmp(service, MESSAGES))) {
    Stream message = {.rest = stream_take_bytes(&packet)};
    if (is_control)
      take_engine_news(dialogue, message);
    else if (!is_profiler)
      qml_events_take_message(&dialogue->events, message);
    else if (!qml_events_take(&dialogue->events, message))
      return error_set(error, "it sent a damaged message");
  }
  release_engines(dialogue);
  return true;
}

bool qml_dialogue_take(Dialogue *dialogue, Str bytes, Error *error) {
  GByteArray *received = dialogue->received;
  g_byte_array_append(received, (const guint8 *)bytes.data, (guint)bytes.size);
  uint32_t taken = 0, size;
  for (; received->len - taken >= sizeof size; taken += size) {
    const char *start = (const char *)received->data + taken;
    memcpy(&size, start, sizeof size);
    size = GUINT32_FROM_LE(size);
    if (size < sizeof size || size > (dialogue->is_greeted ? PACKET_LIMIT : GREETING_LIMIT))
      return dialogue->is_greeted
                 ? error_set(error,
                             "it sent a packet that is damaged, or past the limit of 256 MiB")
                 : fail_foreign(error);
    if (size > received->len - taken)
      break;
    if (!take_packet(dialogue, (Stream){.rest = {start + sizeof size, size - sizeof size}}, error))
      return false;
  }
  g_byte_array_remove_range(received, 0, taken);
  return true;
}
