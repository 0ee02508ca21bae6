// Writes a trace's events. Spans are B and E events, whose times are exact where a start and a
// duration would be rounded by a reader that adds them.
#pragma once
#include "base/map.h"
#include "model/profile.h"

#include <stdio.h>

// Set `profile` and `stream`, and zero the rest.
typedef struct {
  const Profile *profile;
  FILE *stream;
  uint32_t pid, tid;
  uint32_t highest_pid; // A part with none gets one past it.
  bool has_events;
  VEC(Str) open;
  VEC(Str) ending; // At `ending_ns`, and not written yet.
  int64_t ending_ns;
  Map taken_tids;
} Emitter;

// The remark, if any, goes into the file's metadata.
void emit_start(Emitter *emitter, Str remark);
void emit_finish(Emitter *emitter);

// Nothing may be open. Each thread comes once.
void emit_thread(Emitter *emitter, ThreadId id);

// A thread's times must not fall. The name must last until the emitter is finished.
void emit_begin(Emitter *emitter, Str name, int64_t time_ns);
void emit_end(Emitter *emitter, int64_t time_ns);

// An async span, which viewers draw apart from the calls. Other kinds than states are passed over.
void emit_state(Emitter *emitter, const Span *span);

void emit_counter(Emitter *emitter, const TrackPoint *point);
