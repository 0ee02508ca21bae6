// Pairs the items of two lists by a key, wherever it is that of just one unpaired item of each.
// Looser keys can follow stricter ones.
#pragma once
#include "base/arena.h"
#include "base/map.h"

#include <stdbool.h>

typedef enum { SIDE_BASE, SIDE_NEW, SIDE_COUNT } Side;

#define UNPAIRED UINT32_MAX
#define EACH_SIDE(side) for (Side side = SIDE_BASE; (side) < SIDE_COUNT; (side)++)

typedef struct {
  uint32_t *partners[SIDE_COUNT];
  size_t counts[SIDE_COUNT];
} Partners;

// Returns false for an item that has no such key.
typedef bool KeyOf(void *context, Side side, uint32_t item, MapKey *key);

Partners partners_new(Arena *arena, size_t base_count, size_t new_count);
void partners_join(Partners *partners, uint32_t base, uint32_t new);
void partners_find(Partners *partners, KeyOf *key_of, void *context);
