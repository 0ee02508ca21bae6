// Makes a profile of the QML profiler's events, be they from a file or from a program. They may
// come in any order: the beginnings and ends of ranges are sorted by time, and only then paired.
#pragma once
#include "formats/qml/levels.h"
#include "formats/qml/scene.h"
#include "formats/qml/sites.h"
#include "formats/records.h"

// Times lie from 0 up to this, so that a few can be added.
#define QML_TIME_LIMIT_NS (INT64_C(1) << 60)

// What all the programs of a profile share.
typedef struct {
  Profile *profile;
  StackRows *rows;
  Timeline timeline;
  Sites sites;
  EventId event;
} QmlProfile;

// A record's name is a site's id for a beginning, and otherwise one of these.
enum {
  MARK_END = 1 << 30,  // Plus the range's kind.
  MARK_LOOP = 1 << 29, // Plus an index into `loops`.
};

// A binding loop that Qt warned of.
typedef struct {
  StringId property;
  SiteId site; // Where the warning points, which may be only the binding's object.
} LoopWarning;

// One program's events.
typedef struct {
  QmlProfile *whole;
  PartId part;
  int64_t start_ns; // Of its recording.
  Records marks;
  VEC(LoopWarning) loops;
  Map loop_ids;
  Levels levels;
  Scene scene;
} QmlTrace;

// It must not move afterwards.
void qml_profile_init(QmlProfile *whole, Profile *profile);
void qml_profile_finish(QmlProfile *whole);
void qml_profile_free(QmlProfile *whole);

QmlTrace qml_trace_new(QmlProfile *whole, uint32_t process_id, Str command);
void qml_trace_free(QmlTrace *trace);

// Takes one of Qt's messages to the user, and keeps those about binding loops.
void qml_trace_add_message(QmlTrace *trace, Record when, Str text);

bool qml_trace_finish(QmlTrace *trace, Error *error);
