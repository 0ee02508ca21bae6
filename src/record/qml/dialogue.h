// Our side of Qt's debugging protocol, apart from any socket: bytes come in, and replies gather.
#pragma once
#include "record/qml/events.h"

// As the program's -qmljsdebugger names them.
#define QML_SERVICES "CanvasFrameRate,EngineControl,DebugMessages"

// How often the program sends what it has, which bounds what a crash loses.
enum { QML_FLUSH_MS = 200 };

typedef struct {
  QmlEvents events;
  GByteArray *received, *replies;
  VEC(int32_t) leaving; // Engines that we keep waiting until their last events have come.
  bool is_greeted;
} Dialogue;

// Its greeting is the first reply.
Dialogue qml_dialogue_new(QmlTrace trace, int64_t offset_ns);
void qml_dialogue_free(Dialogue *dialogue);

// After a failure, what came before it holds, and no more may be given.
bool qml_dialogue_take(Dialogue *dialogue, Str bytes, Error *error);

// Asks for the rest, after which the events are complete.
void qml_dialogue_stop(Dialogue *dialogue);
