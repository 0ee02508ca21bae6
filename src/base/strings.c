#include "base/strings.h"

#include "base/hash.h"

void strings_init(Strings *strings) {
  *strings = (Strings){0};
  strings_intern(strings, STR(""));
}

void strings_free(Strings *strings) {
  VEC_FREE(&strings->by_id);
  map_free(&strings->by_hash);
  arena_free(&strings->bytes);
}

StringId strings_intern(Strings *strings, Str text) {
  // The key's second word tells apart strings whose hashes collide.
  for (MapKey key = {hash_str(text), 0};; key.second++) {
    uint32_t *id = map_slot(&strings->by_hash, key);
    if (*id == MAP_ABSENT)
      return *id = (StringId)VEC_PUSH(&strings->by_id, str_copy(&strings->bytes, text));
    if (str_equal(strings->by_id.items[*id], text))
      return *id;
  }
}
