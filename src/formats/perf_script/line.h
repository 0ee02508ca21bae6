// The lines that `perf script` prints. Any field may be left out, and nothing says which are, so
// they are known by their shape and by the width that perf pads them to.
//
//   my prog  4711/4712 [002]  594.017668:    3333333 cpu-clock:     a heading
//               1144 parse+0x1b (/usr/bin/my prog)                  a frame, one of its chain
//     parse.c:7                                                     that frame's source line
#pragma once
#include "base/str.h"

#include <stdint.h>

typedef enum {
  FIELD_THREAD = 1 << 0,
  FIELD_PROCESS = 1 << 1,
  FIELD_TIME = 1 << 2,
  FIELD_PERIOD = 1 << 3,
  FIELD_EVENT = 1 << 4,
  FIELD_FRAME = 1 << 5,
} Field;

typedef struct {
  unsigned fields;
  Str command, event;
  Str period;                     // Digits.
  Str frame;                      // Of a sample without a chain, from its address on.
  Str record;                     // "PERF_RECORD_LOST lost 3", if the line is no sample.
  uint32_t process_id, thread_id; // 0 where perf did not know them.
  int64_t time_ns;
} Heading;

// What follows a frame's address.
typedef struct {
  Str name, object;
  bool has_object, is_inlined;
} FrameText;

typedef struct {
  Str file; // Empty if perf did not know it.
  uint32_t line;
  bool is_inlined;
} SourceLine;

// Any line gives a heading, if only one without fields.
Heading perf_line_heading(Str line);

// Takes an address, and the blanks around it, off the start of `line`.
bool perf_line_cut_address(Str *line, uint64_t *address);

FrameText perf_line_frame(Str text);
bool perf_line_source(Str line, SourceLine *source);
