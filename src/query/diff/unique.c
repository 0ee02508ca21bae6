#include "query/diff/unique.h"

#include "base/memory.h"

#include <string.h>

typedef struct {
  uint32_t items[SIDE_COUNT], counts[SIDE_COUNT];
} Candidates;

Partners partners_new(Arena *arena, size_t base_count, size_t new_count) {
  Partners partners = {.counts = {base_count, new_count}};
  EACH_SIDE (side) {
    size_t size = partners.counts[side] * sizeof(uint32_t);
    partners.partners[side] = memset(arena_new(arena, size, 1), UINT8_MAX, size);
  }
  return partners;
}

void partners_join(Partners *partners, uint32_t base, uint32_t new) {
  partners->partners[SIDE_BASE][base] = new;
  partners->partners[SIDE_NEW][new] = base;
}

void partners_find(Partners *partners, KeyOf *key_of, void *context) {
  AUTO_MAP Map ids = {0};
  AUTO_FREE Candidates *all =
      memory_new(partners->counts[SIDE_BASE] + partners->counts[SIDE_NEW], sizeof *all);
  uint32_t count = 0;
  EACH_SIDE (side)
    for (uint32_t item = 0; item < partners->counts[side]; item++) {
      MapKey key;
      if (partners->partners[side][item] != UNPAIRED || !key_of(context, side, item, &key))
        continue;
      uint32_t *id = map_slot(&ids, key);
      *id = *id == MAP_ABSENT ? count++ : *id;
      all[*id].items[side] = item;
      all[*id].counts[side]++;
    }
  for (const Candidates *found = all; found < all + count; found++)
    if (found->counts[SIDE_BASE] == 1 && found->counts[SIDE_NEW] == 1)
      partners_join(partners, found->items[SIDE_BASE], found->items[SIDE_NEW]);
}
