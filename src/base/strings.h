// Interned strings: equal bytes have equal ids. Id 0 is the empty string, which
// also stands for "unknown".
#pragma once
#include "base/arena.h"
#include "base/map.h"
#include "base/str.h"
#include "base/vec.h"

#include <stdint.h>

typedef uint32_t StringId;
enum { STRING_EMPTY = 0 };

typedef struct {
  uint32_t hash; // Never 0, which marks a free slot.
  StringId id;
} StringSlot;

typedef struct {
  VEC(Str) by_id;    // Each ends in a NUL that its size does not count.
  StringSlot *slots; // A third of the size of a Map's, so that more of them stay in the cache.
  size_t slot_count;
  Arena bytes;
} Strings;

void strings_init(Strings *strings);
void strings_free(Strings *strings);

// Copies `text` if it is new.
StringId strings_intern(Strings *strings, Str text);

static inline Str strings_get(const Strings *strings, StringId id) {
  return strings->by_id.items[id];
}
