// A process's live blocks, by address. Its size follows the most that were live at once.
#pragma once
#include "formats/heap/ledger.h"

typedef struct {
  uint64_t address; // 0 in a free slot.
  int64_t size;
  AccountId account;
  uint32_t serial; // The number of allocations that its thread had made, this one included.
} Block;

// Zeroed, it is empty.
typedef struct {
  Block *slots;
  size_t count, capacity;
} Blocks;

// Returns the slot of that address, or else a free one that counts as filled from now on.
Block *blocks_claim(Blocks *blocks, uint64_t address);

// Returns null if there is no such block.
Block *blocks_find(const Blocks *blocks, uint64_t address);

// Returns false if there is no such block.
bool blocks_take(Blocks *blocks, uint64_t address, Block *block);

// Starts to fetch the slot, which is mostly in no near cache.
void blocks_expect(const Blocks *blocks, uint64_t address);

void blocks_free(Blocks *blocks);
