// A hash map from a pair of 64-bit words to a 32-bit id. A zeroed Map is empty
// and ready. Entries are never removed.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

typedef struct {
  uint64_t first, second;
} MapKey;

typedef struct MapEntry MapEntry;

typedef struct {
  MapEntry *entries;
  size_t count, capacity;
} Map;

#define AUTO_MAP __attribute__((cleanup(map_free)))

// Returns MAP_ABSENT for an unknown key.
uint32_t map_get(const Map *map, MapKey key);

// Returns where the key's id is kept, adding the key with MAP_ABSENT if it is
// new. The pointer holds until the next call.
uint32_t *map_slot(Map *map, MapKey key);

void map_free(Map *map);

static inline uint64_t map_pack(uint32_t high, uint32_t low) {
  return (uint64_t)high << 32 | low;
}
