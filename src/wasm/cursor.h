// Reads a pack. The browser has checked its checksum, so a fault in it is our bug.
#pragma once
#include "base/str.h"
#include "formats/quern/integers.h"

#include <assert.h>

typedef struct {
  const uint8_t *at, *end;
} Cursor;

static inline Cursor cursor_of(Str bytes) {
  return (Cursor){(const uint8_t *)bytes.data, (const uint8_t *)bytes.data + bytes.size};
}

static inline uint64_t cursor_integer(Cursor *cursor) {
  if (cursor->at < cursor->end && *cursor->at < INTEGER_CONTINUES) {
    uint64_t mapped = *cursor->at++;
    return mapped >> 1 ^ -(mapped & 1);
  }
  uint64_t value = 0;
  bool is_read = integer_get(&cursor->at, cursor->end, &value);
  assert(is_read);
  return value;
}

static inline Str cursor_text(Cursor *cursor) {
  size_t size = (size_t)cursor_integer(cursor);
  assert(size <= (size_t)(cursor->end - cursor->at));
  cursor->at += size;
  return (Str){(const char *)cursor->at - size, size};
}
