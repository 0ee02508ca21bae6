#include "base/map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPACITY = 16 };

struct MapEntry {
  MapKey key;
  uint32_t id;
  bool used;
};

// Returns the key's entry, or the unused one where it belongs.
static MapEntry *find(const Map *map, MapKey key) {
  size_t mask = map->capacity - 1;
  for (size_t at = hash_word(hash_word(key.first) ^ key.second) & mask;; at = (at + 1) & mask) {
    MapEntry *entry = &map->entries[at];
    if (!entry->used || (entry->key.first == key.first && entry->key.second == key.second))
      return entry;
  }
}

static void grow(Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : LEAST_CAPACITY;
  // Not memory_new(): a fresh page that is read before it is written faults twice.
  map->entries = memory_resize(NULL, map->capacity, sizeof *map->entries);
  memset(map->entries, 0, map->capacity * sizeof *map->entries);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].used)
      *find(map, old.entries[i].key) = old.entries[i];
  free(old.entries);
}

uint32_t map_get(const Map *map, MapKey key) {
  if (!map->count)
    return MAP_ABSENT;
  const MapEntry *entry = find(map, key);
  return entry->used ? entry->id : MAP_ABSENT;
}

uint32_t *map_slot(Map *map, MapKey key) {
  if (map->count >= map->capacity / 4 * 3)
    grow(map);
  MapEntry *entry = find(map, key);
  if (!entry->used) {
    *entry = (MapEntry){key, MAP_ABSENT, true};
    map->count++;
  }
  return &entry->id;
}

void map_free(Map *map) {
  free(map->entries);
  *map = (Map){0};
}
