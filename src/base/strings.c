#include "base/strings.h"

#include "base/hash.h"
#include "base/memory.h"

enum { LEAST_SLOT_COUNT = 64 };

void strings_init(Strings *strings) {
  *strings = (Strings){0};
  strings_intern(strings, STR(""));
}

void strings_free(Strings *strings) {
  VEC_FREE(&strings->by_id);
  free(strings->slots);
  arena_free(&strings->bytes);
  *strings = (Strings){0};
}

// Returns the next slot from `*at` on that is free or has this hash.
static StringSlot *next_candidate(const Strings *strings, uint32_t hash, size_t *at) {
  for (;;) {
    StringSlot *slot = &strings->slots[(*at)++ & (strings->slot_count - 1)];
    if (!slot->hash || slot->hash == hash)
      return slot;
  }
}

static void grow(Strings *strings) {
  AUTO_FREE StringSlot *old = strings->slots;
  size_t old_count = strings->slot_count;
  strings->slot_count = old_count ? old_count * 2 : LEAST_SLOT_COUNT;
  strings->slots = memory_new(strings->slot_count, sizeof *strings->slots);
  for (size_t i = 0; i < old_count; i++)
    if (old[i].hash)
      *next_candidate(strings, 0, &(size_t){old[i].hash}) = old[i];
}

StringId strings_intern(Strings *strings, Str text) {
  if (strings->by_id.count >= strings->slot_count / 2)
    grow(strings);
  uint32_t hash = (uint32_t)hash_str(text);
  hash += !hash;
  for (size_t at = hash;;) {
    StringSlot *slot = next_candidate(strings, hash, &at);
    if (!slot->hash) {
      Str copy = str_copy(&strings->bytes, text);
      *slot = (StringSlot){hash, (StringId)VEC_PUSH(&strings->by_id, copy)};
      return slot->id;
    }
    if (str_equal(strings->by_id.items[slot->id], text))
      return slot->id;
  }
}
