#include "record/sample/build/live_stack.h"

#include "base/memory.h"
#include "base/processor.h"
#include "preload/sampler/protocol.h"
#include "record/proc.h"

enum { MOST_BLOCKS = LARGEST_STACK_COPY / SMALLEST_PAGE };

struct LiveBlock {
  uint64_t visit;
  char bytes[SMALLEST_PAGE];
};

void live_stack_free(LiveStack *live) {
  VEC_EACH (block, &live->blocks)
    free(*block);
  VEC_FREE(&live->blocks);
  map_free(&live->by_address);
}

static const LiveBlock *find_block(LiveStack *live, uint64_t address) {
  uint32_t id = map_get(&live->by_address, (MapKey){.first = address});
  if (id != MAP_ABSENT && live->blocks.items[id]->visit == live->visit)
    return live->blocks.items[id];
  LiveBlock fresh = {live->visit, {0}};
  if (!proc_read_memory(live->thread_id, address, fresh.bytes, sizeof fresh.bytes)) {
    if (id != MAP_ABSENT)
      live->blocks.items[id]->visit = live->visit;
    return id == MAP_ABSENT ? NULL : live->blocks.items[id];
  }
  if (id == MAP_ABSENT) {
    if (live->blocks.count == MOST_BLOCKS)
      live_stack_free(live);
    id = (uint32_t)VEC_PUSH(&live->blocks, memory_new(1, sizeof fresh));
    *map_slot(&live->by_address, (MapKey){.first = address}) = id;
  }
  *live->blocks.items[id] = fresh;
  return live->blocks.items[id];
}

// Just below the stack pointer lie only registers that have been popped.
static bool read_word(void *context, uint64_t address, void *word, size_t size) {
  LiveStack *live = context;
  uint64_t offset = address % SMALLEST_PAGE;
  if (live->copy_start - address - 1 < SMALLEST_PAGE || offset + size > SMALLEST_PAGE)
    return false;
  const LiveBlock *block = find_block(live, address - offset);
  if (block)
    memcpy(word, block->bytes + offset, size);
  live->was_read |= block != NULL;
  return block != NULL;
}

void live_stack_extend(LiveStack *live, StackMemory *memory) {
  live->copy_start = memory->start;
  live->visit++;
  live->was_read = false;
  memory->read = read_word;
  memory->context = live;
}
