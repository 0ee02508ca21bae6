#include "translator/cache/blocks.h"

#include "translator/host/system.h"
#include "translator/host/table.h"

static Block *blocks;
static _Atomic BlockId block_count = 1;
static Translation *translations; // In step with the journal's instructions.
static Table by_address;

void blocks_clear(void) {
  blocks = system_renew(blocks, BLOCK_LIMIT * sizeof *blocks);
  translations = system_renew(translations, INSTRUCTION_LIMIT * sizeof *translations);
  block_count = 1;
  table_clear(&by_address);
}

Block *block_get(BlockId id) {
  return &blocks[id];
}

BlockId blocks_count(void) {
  return block_count;
}

BlockId block_find(uint64_t address, FunctionId function) {
  BlockId id = table_get(&by_address, address, function);
  return blocks[id].is_stale ? 0 : id;
}

Translation *block_add(BlockId id, const Block *block) {
  blocks[id] = *block;
  atomic_store_explicit(&block_count, id + 1, memory_order_release);
  if (block->stub.kind == STUB_NONE && block->round == 0)
    table_set(&by_address, block->address, block->function, id);
  return &translations[journal->blocks[id].first_instruction];
}

uint32_t block_head_size(BlockId id) {
  const Translation *first = &translations[journal->blocks[id].first_instruction];
  return blocks[id].check_size + (blocks[id].instruction_count ? first->capture_size : 0);
}

uint64_t block_address_after(BlockId id, uint32_t executed) {
  const uint8_t *instructions = &journal->instructions[journal->blocks[id].first_instruction];
  uint64_t address = blocks[id].address;
  for (uint32_t i = 0; i < executed; i++)
    address += instructions[i] & INSTRUCTION_LENGTH_MASK;
  return address;
}

static BlockId last_starting_by(CacheOffset offset) {
  BlockId low = 0;
  for (BlockId high = block_count; high - low > 1;) {
    BlockId middle = low + (high - low) / 2;
    if (blocks[middle].code <= offset)
      low = middle;
    else
      high = middle;
  }
  return low;
}

BlockPosition block_position(const uint8_t *code) {
  CacheOffset offset = cache_offset(code);
  BlockPosition position = {.block = last_starting_by(offset), .borrowed = NO_REGISTER};
  const Block *block = &blocks[position.block];
  if (!position.block)
    return position;
  CacheOffset start = block->code + block->check_size;
  if (offset < start) {
    position.is_whole = offset == block->code;
    position.is_checking = !position.is_whole;
    return position;
  }

  const Translation *translation = &translations[journal->blocks[position.block].first_instruction];
  // What follows a block's last instruction is no instruction, unless it falls through.
  uint32_t last = block->instruction_count - !block->falls_through;
  for (; position.executed < last && offset >= start + translation->size; position.executed++)
    start += translation++->size;
  position.is_whole = offset == start;
  if (position.executed < block->instruction_count) {
    position.is_whole = offset <= start + translation->capture_size;
    position.has_captured = offset == start + translation->capture_size;
    position.borrowed = position.is_whole ? NO_REGISTER : translation->borrowed;
    position.is_copied = translation->is_copied;
  }
  return position;
}
