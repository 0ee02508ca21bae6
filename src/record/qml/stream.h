// Values as Qt's QDataStream writes them, in its version for Qt 4.7: big-endian numbers, and arrays
// and UTF-16 strings after their sizes in bytes.
#pragma once
#include "base/str.h"

#include <glib.h>
#include <stdint.h>

enum { STREAM_VERSION = 12 };

// Past its end, all values are 0 or empty.
typedef struct {
  Str rest;
  bool has_overrun;
} Stream;

int32_t stream_take_32(Stream *stream);
int64_t stream_take_64(Stream *stream);
Str stream_take_bytes(Stream *stream);

// As UTF-8, for g_free().
char *stream_take_string(Stream *stream);

void stream_put(GByteArray *out, uint64_t value, size_t size);
void stream_put_bytes(GByteArray *out, const GByteArray *bytes);
void stream_put_ascii(GByteArray *out, const char *text);
