// Runs through a JSON document as traces are written: it may stop anywhere, and a comma may stand
// before a closing bracket. Numbers come as their text, so that no digit is lost.
#pragma once
#include "formats/input.h"

enum { JSON_DEPTH_LIMIT = 256 };

// Texts hold only during the call. A `close` that fails sets the cause in the error that
// json_stream_read() was given, which adds the position.
typedef struct {
  void (*open)(void *context, bool is_array);
  bool (*close)(void *context);
  void (*key)(void *context, Str key);
  void (*value)(void *context, Str text); // Of a string or a number.
} JsonVisitor;

// `*is_whole` tells whether the document was closed.
bool json_stream_read(Input *input, const JsonVisitor *visitor, void *context, bool *is_whole,
                      Error *error);
