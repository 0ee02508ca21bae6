// Reads fields in the byte order of the machine that recorded them. A read past the end yields
// zero and sets `bytes.failed`.
#pragma once
#include "symbols/cursor.h"

typedef struct {
  Cursor bytes;
  bool is_big_endian;
} Wire;

static inline Wire wire_over(Str bytes, bool is_big_endian) {
  return (Wire){cursor_over(bytes.data, bytes.size), is_big_endian};
}

static inline size_t wire_left(const Wire *wire) {
  return cursor_left(&wire->bytes);
}

static inline Str wire_rest(const Wire *wire) {
  return (Str){(const char *)wire->bytes.at, wire_left(wire)};
}

static inline uint16_t wire_u16(Wire *wire) {
  uint16_t value = cursor_unsigned(&wire->bytes, sizeof value);
  return wire->is_big_endian ? __builtin_bswap16(value) : value;
}

static inline uint32_t wire_u32(Wire *wire) {
  uint32_t value = cursor_unsigned(&wire->bytes, sizeof value);
  return wire->is_big_endian ? __builtin_bswap32(value) : value;
}

static inline uint64_t wire_u64(Wire *wire) {
  uint64_t value = cursor_unsigned(&wire->bytes, sizeof value);
  return wire->is_big_endian ? __builtin_bswap64(value) : value;
}

static inline Wire wire_take(Wire *wire, uint64_t size) {
  return (Wire){cursor_take(&wire->bytes, size), wire->is_big_endian};
}

static inline Wire wire_take_array(Wire *wire, uint64_t count, size_t item_size) {
  uint64_t size;
  return wire_take(wire, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

static inline Wire wire_take_words(Wire *wire, uint64_t count) {
  return wire_take_array(wire, count, sizeof(uint64_t));
}

// What is left, up to the NUL or the padding that ends it.
static inline Str wire_text(const Wire *wire) {
  Str rest = wire_rest(wire);
  return rest.size ? (Str){rest.data, strnlen(rest.data, rest.size)} : STR("");
}
