// The strings, instructions and traces of a heaptrack file. Each kind is numbered from 1 as it
// comes, and 0 is none. An error gives only the cause.
#pragma once
#include "formats/heap/frames.h"

// A stack. Frames of `operator new` are left out, as heaptrack does.
typedef struct {
  StackPlace place;
  LocationId own_site; // Of its innermost frame that is not the system's.
} Trace;

typedef struct {
  LocationId location; // LOCATION_UNKNOWN within `operator new`.
  bool is_own;
} TraceFrame;

// Set the first and zero the rest.
typedef struct {
  HeapFrames frames;
  VEC(StringId) strings;
  VEC(TraceFrame) instructions;
  VEC(Trace) traces;
  VEC(NamedFrame) inlined; // Scratch.
} Traces;

void traces_free(Traces *traces);

void traces_add_string(Traces *traces, Str text);

// These two take the fields of an "i" line and of a "t" line.
bool traces_read_instruction(Traces *traces, const char *fields, Error *error);
bool traces_read_trace(Traces *traces, const char *fields, Error *error);

bool traces_find(const Traces *traces, uint64_t number, Trace *trace, Error *error);
