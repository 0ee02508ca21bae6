#include "translator/data/misses.h"

#include "translator/data/owners.h"
#include "translator/guest/thread.h"

static OwnerId variable_at(const OwnedImage *image, uint64_t address) {
  OwnerId low = image->whole;
  for (OwnerId high = low + image->variable_count + 1; high - low > 1;) {
    OwnerId middle = (low + high) / 2;
    if (owners.all[middle].address <= address)
      low = middle;
    else
      high = middle;
  }
  return address - owners.all[low].address < owners.all[low].size ? low : image->whole;
}

static OwnerId owner_at(ThreadArea *area, uint64_t address) {
  uint32_t entry = owners_get(address);
  if (entry & OWNERS_IS_IMAGE) {
    const OwnedImage *image = &owners.images[entry - OWNERS_IS_IMAGE];
    return variable_at(image, address - image->bias);
  }
  if (entry != OWNER_OTHER)
    return entry;
  // The first thread's storage comes from the dynamic loader, in no way that shows.
  const Thread *thread = (const Thread *)area->thread;
  uint64_t thread_local_start = thread->fs_base - owners.thread_local_size;
  if (address - thread_local_start < owners.thread_local_size + THREAD_CONTROL_BLOCK_SIZE)
    return OWNER_THREAD_LOCAL;
  // What an allocator clears, copies or notes beside a block, it does for that block.
  return thread->allocation.owner;
}

static OwnerMisses *misses_of(DataCounts *counts, OwnerId owner) {
  if (!counts->positions[owner]) {
    // Room is kept for those that all else can fall back on.
    if (owner >= FIRST_NAMED_OWNER && counts->count >= MOST_OWNERS_COUNTED - FIRST_NAMED_OWNER)
      return misses_of(counts, OWNER_OTHER);
    counts->misses[counts->count].owner = owner;
    counts->positions[owner] = ++counts->count;
  }
  return &counts->misses[counts->positions[owner] - 1];
}

void misses_charge(ThreadArea *area, uint64_t address, bool is_write, bool missed_last_level) {
  DataCounts *counts = (DataCounts *)((char *)area + AREA_SLOTS_START);
  OwnerMisses *misses = misses_of(counts, owner_at(area, address));
  misses->first_level[is_write]++;
  misses->last_level[is_write] += missed_last_level;
}
