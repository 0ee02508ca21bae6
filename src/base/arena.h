// Many allocations with one lifetime. A zeroed Arena is empty and ready.
#pragma once
#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
  ArenaChunk *chunks;
  char *next;
  size_t left, chunk_size;
} Arena;

#define AUTO_ARENA __attribute__((cleanup(arena_free)))

// Returns `count` zeroed items, aligned for any integer or pointer.
void *arena_new(Arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));

// Leaves the arena empty and ready.
void arena_free(Arena *arena);
