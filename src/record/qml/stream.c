#include "record/qml/stream.h"

#include <limits.h>

#define NULL_SIZE UINT32_MAX

static Str take(Stream *stream, size_t size) {
  if (size > stream->rest.size) {
    *stream = (Stream){STR(""), .has_overrun = true};
    return STR("");
  }
  Str taken = {stream->rest.data, size};
  stream->rest = (Str){taken.data + size, stream->rest.size - size};
  return taken;
}

static uint64_t take_number(Stream *stream, size_t size) {
  Str bytes = take(stream, size);
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size; i++)
    value = value << CHAR_BIT | (uint8_t)bytes.data[i];
  return value;
}

int32_t stream_take_32(Stream *stream) {
  return (int32_t)take_number(stream, sizeof(int32_t));
}

int64_t stream_take_64(Stream *stream) {
  return (int64_t)take_number(stream, sizeof(int64_t));
}

Str stream_take_bytes(Stream *stream) {
  uint32_t size = (uint32_t)stream_take_32(stream);
  return take(stream, size == NULL_SIZE ? 0 : size);
}

char *stream_take_string(Stream *stream) {
  Str bytes = stream_take_bytes(stream);
  return g_convert(bytes.data, (gssize)bytes.size, "UTF-8", "UTF-16BE", NULL, NULL, NULL)
             ?: g_strdup("(not valid text)");
}

void stream_put(GByteArray *out, uint64_t value, size_t size) {
  while (size--)
    g_byte_array_append(out, &(guint8){(guint8)(value >> size * CHAR_BIT)}, 1);
}

void stream_put_bytes(GByteArray *out, const GByteArray *bytes) {
  stream_put(out, bytes->len, sizeof(uint32_t));
  g_byte_array_append(out, bytes->data, bytes->len);
}

void stream_put_ascii(GByteArray *out, const char *text) {
  stream_put(out, strlen(text) * sizeof(uint16_t), sizeof(uint32_t));
  for (; *text; text++)
    stream_put(out, (uint8_t)*text, sizeof(uint16_t));
}
