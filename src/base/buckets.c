#include "base/buckets.h"

Buckets buckets_new(Arena *arena, const uint32_t *keys, size_t item_count, size_t key_count) {
  uint32_t *starts = arena_new(arena, key_count + 1, sizeof *starts);
  for (size_t item = 0; item < item_count; item++)
    if (keys[item] != BUCKET_NONE)
      starts[keys[item]]++;
  for (size_t key = 0; key < key_count; key++)
    starts[key + 1] += starts[key];

  // Filling backwards turns each bucket's end into its start.
  uint32_t *items = arena_new(arena, starts[key_count], sizeof *items);
  for (size_t item = item_count; item--;)
    if (keys[item] != BUCKET_NONE)
      items[--starts[keys[item]]] = (uint32_t)item;
  return (Buckets){starts, items};
}
