#include "base/arena.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>

// Chunks start small, since many arenas hold one name, and would spend their time on zeroes.
enum { FIRST_CHUNK_SIZE = 256, CHUNK_SIZE = 64 * 1024, ALIGNMENT = sizeof(uint64_t) };

struct ArenaChunk {
  ArenaChunk *next;
  _Alignas(ALIGNMENT) char bytes[];
};

static char *add_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = memory_new(1, sizeof *chunk + size);
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  return chunk->bytes;
}

void *arena_new(Arena *arena, size_t count, size_t item_size) {
  size_t size;
  if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
    memory_exhausted();
#ifdef FUZZING // ASan sees an overrun only at the end of a block from malloc.
  return add_chunk(arena, size);
#endif
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  // A large request gets its own chunk, so the rest of the current one is not wasted.
  if (size > CHUNK_SIZE / 4)
    return add_chunk(arena, size);
  if (!arena->next || size > arena->left) {
    if (arena->chunk_size < CHUNK_SIZE)
      arena->chunk_size = arena->chunk_size ? arena->chunk_size * 4 : FIRST_CHUNK_SIZE;
    arena->left = size > arena->chunk_size ? size : arena->chunk_size;
    arena->next = add_chunk(arena, arena->left);
  }
  void *memory = arena->next;
  arena->next += size;
  arena->left -= size;
  return memory;
}

void arena_free(Arena *arena) {
  while (arena->chunks) {
    ArenaChunk *next = arena->chunks->next;
    free(arena->chunks);
    arena->chunks = next;
  }
  *arena = (Arena){0};
}
