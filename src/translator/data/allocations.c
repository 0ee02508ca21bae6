#include "translator/data/allocations.h"

#include "translator/data/owners.h"
#include "translator/guest/memory.h"
#include "translator/guest/shadow.h"
#include "translator/host/channel.h"
#include "translator/host/table.h"
#include "translator/kernel/signal_frame.h"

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
  call->old_block = block;
  call->old_size = (kept - NO_BLOCK) << OWNERS_GRAIN_BITS;
  call->old_owner = owner < OWNER_LIMIT ? owner : OWNER_OTHER;
  owners_set(block, block + call->old_size, OWNER_OTHER);
}

static void begin(Thread *thread, FunctionRole role) {
  const uint64_t *registers = thread->registers;
  Allocation *call = &thread->allocation;
  *call = (Allocation){.return_slot = registers[RSP], .role = role};
  guest_read(&call->return_address, call->return_slot, sizeof call->return_address);
  if (role == ROLE_FREE || role == ROLE_REALLOC)
    remove_block(call, registers[RDI]);
  call->owner = role == ROLE_FREE ? call->old_owner : site_of(thread);
  call->result_address = registers[RDI];
  call->size = role == ROLE_MALLOC           ? registers[RDI]
               : role == ROLE_CALLOC         ? registers[RDI] * registers[RSI]
               : role == ROLE_POSIX_MEMALIGN ? registers[RDX]
                                             : registers[RSI];
}

static void end(const Thread *thread) {
  const Allocation *call = &thread->allocation;
  uint64_t block = call->role == ROLE_FREE ? 0 : thread->registers[RAX];
  if (call->role == ROLE_POSIX_MEMALIGN &&
      ((int)block != 0 || !guest_read(&block, call->result_address, sizeof block)))
    block = 0;
  if (block) {
    add_block(block, call->size, call->owner);
    __atomic_fetch_add(&owners.all[call->owner].size, call->size, __ATOMIC_RELAXED);
    __atomic_fetch_add(&owners.all[call->owner].blocks, 1, __ATOMIC_RELAXED);
  } else if (call->role == ROLE_REALLOC && call->size && call->old_block) {
    add_block(call->old_block, call->old_size, call->old_owner);
  }
}

void allocations_follow(Thread *thread) {
  Allocation *call = &thread->allocation;
  uint64_t stack_pointer = thread->registers[RSP];
  if (call->return_slot) {
    bool is_in_handler =
        signal_stack_holds(thread, stack_pointer) && !signal_stack_holds(thread, call->return_slot);
    if (stack_pointer <= call->return_slot || is_in_handler)
      return;
    // An exception leaves with the same stack pointer, but for another address.
    if (stack_pointer == call->return_slot + sizeof(uint64_t) && thread->pc == call->return_address)
      end(thread);
    *call = (Allocation){0};
  }
  FunctionRole role = function_get(thread->function)->role;
  if (role_is_allocator(role) && thread->pc == journal->functions[thread->function].entry)
    begin(thread, role);
}
