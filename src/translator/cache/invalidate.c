#include "translator/cache/invalidate.h"

#include "translator/cache/exits.h"
#include "translator/cache/flush.h"
#include "translator/cache/indirect.h"
#include "translator/x86/opcodes.h"

#include <string.h>

// Whatever still leads to the block now leaves it at once, for a new translation.
void invalidate_block(BlockId id) {
  Block *block = block_get(id);
  flush_note_waste(1);
  block->is_stale = true;
  cache_make_room();
  const uint8_t *forward = cache.cold.at;
  exit_jump(&cache.cold, ALWAYS,
            (Exit){.target = block->address, .block = id, .kind = EXIT_FALL_THROUGH});

  uint8_t *head = cache_pointer(block->code);
  uint8_t bytes[sizeof(uint64_t)];
  memcpy(bytes, head, sizeof bytes);
  int32_t distance = (int32_t)(forward - (head + JUMP_SIZE));
  bytes[0] = OPCODE_JUMP;
  memcpy(bytes + 1, &distance, sizeof distance);
  memcpy(head, bytes, sizeof bytes);
}

void invalidate_range(uint64_t start, uint64_t end) {
  indirect_forget(start, end);
  for (BlockId id = 1; id < blocks_count(); id++) {
    const Block *block = block_get(id);
    if (!block->is_stale && block->address >= start && block->address < end)
      invalidate_block(id);
  }
}
