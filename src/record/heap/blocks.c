#include "record/heap/blocks.h"

#include "base/hash.h"
#include "base/memory.h"

enum { FIRST_CAPACITY = 256, NEAR_BITS = 9, GRAIN_BITS = 5 };

// Allocators hand out neighbours in turn, so those share cache lines here too.
static size_t home_of(const Blocks *blocks, uint64_t address) {
  return (hash_quickly(address >> NEAR_BITS) + (address % (1 << NEAR_BITS) >> GRAIN_BITS)) &
         (blocks->capacity - 1);
}

static Block *find(const Blocks *blocks, uint64_t address) {
  size_t at = home_of(blocks, address);
  while (blocks->slots[at].address && blocks->slots[at].address != address)
    at = (at + 1) & (blocks->capacity - 1);
  return &blocks->slots[at];
}

static void grow(Blocks *blocks) {
  Blocks old = *blocks;
  blocks->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
  blocks->slots = memory_new(blocks->capacity, sizeof *blocks->slots);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].address)
      *find(blocks, old.slots[i].address) = old.slots[i];
  free(old.slots);
}

Block *blocks_claim(Blocks *blocks, uint64_t address) {
  if (blocks->count >= blocks->capacity / 3)
    grow(blocks);
  Block *slot = find(blocks, address);
  blocks->count += !slot->address;
  return slot;
}

Block *blocks_find(const Blocks *blocks, uint64_t address) {
  Block *slot = blocks->count ? find(blocks, address) : NULL;
  return slot && slot->address ? slot : NULL;
}

// Later blocks of the run move back into the hole, unless that would put them before their home.
bool blocks_take(Blocks *blocks, uint64_t address, Block *block) {
  Block *slot = blocks_find(blocks, address);
  if (!slot)
    return false;
  *block = *slot;
  blocks->count--;
  size_t mask = blocks->capacity - 1, hole = (size_t)(slot - blocks->slots);
  for (size_t at = (hole + 1) & mask; blocks->slots[at].address; at = (at + 1) & mask) {
    if (((at - home_of(blocks, blocks->slots[at].address)) & mask) >= ((at - hole) & mask)) {
      blocks->slots[hole] = blocks->slots[at];
      hole = at;
    }
  }
  blocks->slots[hole].address = 0;
  return true;
}

void blocks_expect(const Blocks *blocks, uint64_t address) {
  if (!blocks->capacity)
    return;
  const Block *home = &blocks->slots[home_of(blocks, address)];
  __builtin_prefetch(home, true);
  __builtin_prefetch(home + 1, true);
}

void blocks_free(Blocks *blocks) {
  free(blocks->slots);
  *blocks = (Blocks){0};
}
