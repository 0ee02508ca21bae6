// Files one event of a trace under what it means. JSON gives an object's members in any order, so
// all that may matter is held until the event closes.
#pragma once
#include "formats/chrome/sampled.h"

typedef enum {
  FIELD_PHASE,
  FIELD_NAME,
  FIELD_PID,
  FIELD_TID,
  FIELD_TIME,
  FIELD_DURATION,
  FIELD_THREAD_DURATION,
  FIELD_ID,
  FIELD_STACK_FRAME,
  FIELD_PARENT,
  FIELD_GIVEN_NAME, // By a metadata event.
  FIELD_START_TIME,
  FIELD_AVERAGE,
  FIELD_COUNT,
} EventField;

// A stretch of an event's `bytes`. It is empty for a member that is absent.
typedef struct {
  size_t start, size;
} Piece;

typedef struct {
  Piece key, value;
} Argument;

// Of a V8 profile.
typedef struct {
  Piece id, parent, name, url, line;
  size_t first_child;
} ProfileNode;

typedef struct {
  VEC(char) bytes;
  Piece fields[FIELD_COUNT];
  VEC(Argument) arguments; // Those that may be a counter's.
  VEC(ProfileNode) nodes;
  VEC(Piece) children, samples, deltas;
} TraceEvent;

void event_clear(TraceEvent *event);
void event_free(TraceEvent *event);
Piece event_keep(TraceEvent *event, Str text);

// An item of `traceEvents`, of `samples` and of `stackFrames`, and a V8 profile by itself.
bool event_add(const TraceEvent *event, Sampled *sampled, Error *error);
bool event_add_sample(const TraceEvent *event, Sampled *sampled, Error *error);
void event_add_frame(const TraceEvent *event, Sampled *sampled);
bool event_add_profile(const TraceEvent *event, Sampled *sampled, Error *error);
