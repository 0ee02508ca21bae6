// The messages of Qt's profiler service and of its message service, which become a trace.
#pragma once
#include "formats/qml/trace.h"
#include "record/qml/stream.h"

typedef struct {
  int32_t id;
  bool has_ended;
} TracedEngine;

// Zeroed, with `trace` set, it is ready.
typedef struct {
  QmlTrace trace;
  int64_t offset_ns; // From the program's clock to the recording's.
  uint64_t serial;
  Map site_ids; // By the program's own id: it describes a site only the first time.
  struct {
    bool exists, is_described;
    int64_t time_ns, id;
    Site site;
  } begun; // A range whose description may yet follow.
  VEC(TracedEngine) engines;
  bool has_started, is_complete;
} QmlEvents;

// Returns false for a message that is damaged.
bool qml_events_take(QmlEvents *events, Stream message);
void qml_events_take_message(QmlEvents *events, Stream message);

// Whether more events are to come from an engine that is stopping.
bool qml_events_awaits_engine(const QmlEvents *events, int32_t id);
void qml_events_forget_engine(QmlEvents *events, int32_t id);

bool qml_events_finish(QmlEvents *events, Error *error);
void qml_events_free(QmlEvents *events);
