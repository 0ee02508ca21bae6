// The decompression libraries, behind one interface.
#pragma once
#include "base/str.h"

enum { CODEC_SIGNATURE_SIZE = 10 };

// A step moves `from` and `to` past what it has used and made.
typedef struct {
  Str from;
  char *to;
  size_t room;
  bool member_has_ended; // With its checksum found right. Another member may follow.
} CodecStep;

typedef struct {
  const char *name;
  bool (*recognize)(Str head);
  void *(*start)(void);
  const char *(*step)(void *state, CodecStep *step); // Returns the cause of a failure, or null.
  void (*stop)(void *state);
} Codec;

// Null if `head` is not the start of compressed data.
const Codec *codec_find(Str head);
