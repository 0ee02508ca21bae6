// The numbers 0 to N-1, sorted by a small key in linear time: rows by function, say.
#pragma once
#include "base/arena.h"

#include <stdint.h>

#define BUCKET_NONE UINT32_MAX

typedef struct {
  uint32_t *starts; // Into `items`, for each key and one more.
  uint32_t *items;  // In rising order within a bucket.
} Buckets;

// Each key is below `key_count`, or is BUCKET_NONE to leave its item out.
Buckets buckets_new(Arena *arena, const uint32_t *keys, size_t item_count, size_t key_count);

static inline uint32_t buckets_size(const Buckets *buckets, uint32_t key) {
  return buckets->starts[key + 1] - buckets->starts[key];
}

// Loops with `item` pointing at each item of one bucket in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define BUCKET_EACH(item, buckets, key)                                                            \
  for (const uint32_t *item = (buckets)->items + (buckets)->starts[key];                           \
       item < (buckets)->items + (buckets)->starts[(key) + 1]; item++)
// NOLINTEND(bugprone-macro-parentheses)
