#include "translator/data/blocks.h"

#include "translator/data/owners.h"
#include "translator/guest/shadow.h"
#include "translator/host/channel.h"
#include "translator/host/table.h"

enum { MOST_FRAMES_PASSED = 64 };

// An id in a table is never 0, so sizes are kept in grains, and one more.
enum { NO_BLOCK = 1 };

static Table sizes, sites;

// The first caller that is no library's; failing that the first outside the system's libraries.
static const JournalCall *asking_call(const Thread *thread) {
  const JournalCall *fallback = NULL;
  bool is_fallback_foreign = true;
  size_t depth = shadow_depth(thread);
  for (size_t i = 0; i < depth && i < MOST_FRAMES_PASSED; i++) {
    const JournalCall *call = frame_call(shadow_top(thread) + i);
    const Function *caller = function_get(call->caller);
    if (call->caller == NO_FUNCTION || caller->image == IMAGE_GENERATED)
      break;
    if (caller->role == ROLE_NONE)
      return call;
    if (!fallback || (is_fallback_foreign && caller->role == ROLE_TEMPLATE)) {
      fallback = call;
      is_fallback_foreign = caller->role != ROLE_TEMPLATE;
    }
  }
  return fallback;
}

static OwnerId site_of(const Thread *thread) {
  const JournalCall *call = asking_call(thread);
  if (!call)
    return OWNER_HEAP;
  const JournalFunction *caller = &journal->functions[call->caller];
  uint64_t address = call->site - caller->bias;
  OwnerId id = table_get(&sites, address, caller->object);
  if (id)
    return id;
  id = session_new_owners((Session *)channel_session(), 1);
  if (id)
    owners.all[id] = (DataOwner){.address = address,
                                 .function = caller->entry - caller->bias,
                                 .object = caller->object,
                                 .is_site = true};
  table_set(&sites, address, caller->object, id ? id : OWNER_HEAP);
  return id ? id : OWNER_HEAP;
}

static void add_block(uint64_t block, uint64_t size, OwnerId owner) {
  uint64_t grains = (size + (1 << OWNERS_GRAIN_BITS) - 1) >> OWNERS_GRAIN_BITS;
  table_set(&sizes, block, 0, grains < UINT32_MAX ? NO_BLOCK + (uint32_t)grains : UINT32_MAX);
  owners_set(block, block + size, owner);
}

// Before the allocator has it back, when another thread could be given it.
static void remove_block(Allocation *call, uint64_t block) {
  uint64_t kept = table_get(&sizes, block, 0);
  if (kept <= NO_BLOCK)
    return;
  table_set(&sizes, block, 0, NO_BLOCK);
  OwnerId owner = owners_get(block);
  call->old_size = (kept - NO_BLOCK) << OWNERS_GRAIN_BITS;
  call->old_owner = owner < OWNER_LIMIT ? owner : OWNER_OTHER;
  owners_set(block, block + call->old_size, OWNER_OTHER);
}

void blocks_begin_call(Thread *thread) {
  Allocation *call = &thread->allocation;
  if (call->given_block)
    remove_block(call, call->given_block);
  call->owner = call->role == ROLE_FREE ? call->old_owner : site_of(thread);
}

void blocks_end_call(Thread *thread, uint64_t block) {
  const Allocation *call = &thread->allocation;
  if (block) {
    add_block(block, call->size, call->owner);
    __atomic_fetch_add(&owners.all[call->owner].size, call->size, __ATOMIC_RELAXED);
    __atomic_fetch_add(&owners.all[call->owner].blocks, 1, __ATOMIC_RELAXED);
  } else if (call->role == ROLE_REALLOC && call->size && call->old_size) {
    add_block(call->given_block, call->old_size, call->old_owner);
  }
}
