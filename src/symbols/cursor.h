// Reads little-endian fields from untrusted bytes. A read past the end yields
// zero and sets `failed`, so a reader checks once, after a group of reads.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <string.h>

typedef struct {
  const uint8_t *at, *end;
  bool failed;
} Cursor;

enum { LEB_BITS = 7, LEB_MORE = 0x80, LEB_SIGN = 0x40, WORD_BITS = 64 };

static inline Cursor cursor_over(const void *bytes, size_t size) {
  return (Cursor){bytes, size ? (const uint8_t *)bytes + size : bytes, false};
}

static inline size_t cursor_left(const Cursor *cursor) {
  return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(Cursor *cursor) {
  cursor->at = cursor->end;
  cursor->failed = true;
}

// Returns the next `size` bytes as a cursor of their own.
static inline Cursor cursor_take(Cursor *cursor, uint64_t size) {
  if (size > cursor_left(cursor)) {
    cursor_fail(cursor);
    return *cursor;
  }
  Cursor part = cursor_over(cursor->at, size);
  cursor->at = part.end;
  return part;
}

static inline uint64_t cursor_unsigned(Cursor *cursor, size_t size) {
  uint64_t value = 0;
  if (!size || size > sizeof value || size > cursor_left(cursor)) {
    cursor_fail(cursor);
    return 0;
  }
  memcpy(&value, cursor->at, size);
  cursor->at += size;
  return value;
}

static inline uint8_t cursor_byte(Cursor *cursor) {
  return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint64_t cursor_leb(Cursor *cursor, bool is_signed) {
  uint64_t value = 0;
  unsigned shift = 0;
  uint8_t byte;
  do {
    byte = cursor_byte(cursor);
    if (shift < WORD_BITS) {
      value |= (uint64_t)(byte & ~LEB_MORE) << shift;
      shift += LEB_BITS;
    }
  } while (byte & LEB_MORE);
  if (is_signed && shift < WORD_BITS && (byte & LEB_SIGN))
    value |= UINT64_MAX << shift;
  return value;
}

static inline uint64_t cursor_uleb(Cursor *cursor) {
  return cursor_leb(cursor, false);
}

// In two's complement, so that sums wrap instead of overflowing.
static inline uint64_t cursor_sleb(Cursor *cursor) {
  return cursor_leb(cursor, true);
}

static inline const char *cursor_string(Cursor *cursor) {
  const uint8_t *nul = cursor->at < cursor->end ? memchr(cursor->at, 0, cursor_left(cursor)) : NULL;
  if (!nul) {
    cursor_fail(cursor);
    return "";
  }
  const char *text = (const char *)cursor->at;
  cursor->at = nul + 1;
  return text;
}
