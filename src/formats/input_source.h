// Where an Input's bytes come from: a file, memory, a decompressor or a member of an archive.
#pragma once
#include "formats/input.h"

#define INPUT_TOO_LARGE "it is larger than the limit of 64 GiB"

typedef enum {
  SOURCE_HAS_MORE,
  SOURCE_HAS_ENDED,
  SOURCE_IS_CUT_SHORT, // It has ended where it says that more should follow.
  SOURCE_HAS_FAILED,
} SourceState;

typedef struct {
  // Puts at most `*size` bytes at `to`, and sets `*size` to their number, whatever it returns.
  SourceState (*read)(void *context, char *to, size_t *size, Error *cause);
  // Optional. Gives all the bytes in place, until the source is closed, if that can be done.
  bool (*map)(void *context, Str *bytes);
  void (*close)(void *context);
  void *context;
} InputSource;

typedef struct {
  const char *name, *path; // As input_name() and input_path() give them.
  ReadOptions options;
} InputOrigin;

// Takes the source over, also when it returns null.
Input *input_open_source(InputSource source, InputOrigin origin, Error *error);

// If the input starts with compressed data, makes a source of what that holds, which takes it over.
bool input_decompress(Input *packed, InputSource *source);

// Like input_check(), without the input's name.
bool input_check_cause(const Input *input, Error *cause);

// Like input_peek(), but it waits only if there is nothing at all to give.
Str input_peek_some(Input *input, size_t size);
