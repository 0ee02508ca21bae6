#include "translator/heap/telling.h"

#include "preload/heap/told_code.h"
#include "translator/data/storage.h"
#include "translator/heap/teller.h"
#include "translator/host/channel.h"

#include <sys/mman.h>
#include <sys/stat.h>

static HeapSession *session;
static uint32_t own_process_id, parent_process_id;
static uint32_t life = 1; // It changes with each fork, after which rings are the parent's.
static uint64_t salt = 1; // It changes when an address may mean other code.
static bool is_announced;
static uint64_t loader_bias;

static bool take_ring(Teller *teller) {
  memset(teller, 0, offsetof(Teller, addresses));
  teller->life = life;
  return outlet_open(&teller->outlet, session, own_process_id);
}

// A forked child's first call makes it known. One that shares its parent's memory is left out.
static Teller *find_teller(Thread *thread) {
  if (!session || session->is_over || thread->area->process_id != own_process_id)
    return NULL;
  if (!thread->teller)
    thread->teller = system_reserve(sizeof(Teller));
  Teller *teller = thread->teller;
  if (teller->life != life && take_ring(teller) && !is_announced) {
    outlet_send_text(&teller->outlet, HEAP_FORK, parent_process_id, "", 0);
    is_announced = true;
  }
  if (!teller->outlet.ring)
    session->lost_count++;
  return teller->outlet.ring && outlet_make_room(&teller->outlet) ? teller : NULL;
}

// In another PID namespace, ids would mean nothing to the recorder.
static bool shares_namespace(const HeapSession *shared) {
  struct stat status = {0};
  SYSTEM_CALL(SYS_stat, WORD("/proc/self/ns/pid"), WORD(&status));
  return status.st_ino == shared->preloading.pid_namespace;
}

void telling_start(Thread *first, uint64_t entry, uint64_t loader_base) {
  const Settings *settings = &channel_session()->settings;
  HeapSession *shared =
      settings->tells_heap ? channel_attach(settings->heap_session, sizeof *shared) : NULL;
  if (!shared || !shares_namespace(shared))
    return;
  session = shared;
  loader_bias = loader_base;
  is_announced = true;
  first->area->process_id = own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  Teller *teller = find_teller(first);
  if (!teller)
    return;
  const Region *region = regions_find(entry);
  bool is_blind = !loader_base && !(region && storage_has_allocator(region->image));
  uint64_t value = WORD(SYSTEM_CALL(SYS_getppid, 0)) << HEAP_PARENT_SHIFT |
                   (is_blind ? HEAP_LACKS_ALLOCATOR : 0);
  outlet_send_text(&teller->outlet, HEAP_PROGRAM, value, journal->command,
                   strnlen(journal->command, TEXT_SIZE));
  told_code_tell(&teller->outlet, entry); // The first mapping told is the program.
}

static void tell_of_pool(Teller *teller, const Thread *thread, PoolRequest request) {
  const uint64_t *registers = thread->registers;
  uint32_t stack = request == POOL_ALLOCATED ? teller_find_stack(teller, thread, salt) : 0;
  outlet_send(&teller->outlet, heap_pack(HEAP_POOL, stack, request),
              &(HeapPoolCall){registers[RDX], registers[RCX], registers[R8]});
}

void telling_begin_call(Thread *thread) {
  const Allocation *call = &thread->allocation;
  PoolRequest request = heap_pool_request(call->given_block, thread->registers[RSI]);
  Teller *teller =
      call->role != ROLE_FREE || call->given_block || request ? find_teller(thread) : NULL;
  if (!teller)
    return;
  if (session->wants_progress)
    teller_tell_progress(teller, thread);
  if (call->role != ROLE_FREE)
    teller->stack = teller_find_stack(teller, thread, salt);
  if (call->role == ROLE_FREE && request)
    tell_of_pool(teller, thread, request);
  else if (call->role == ROLE_FREE)
    outlet_send(&teller->outlet, heap_pack(HEAP_FREE, 0, call->given_block), "");
  else if (call->given_block && outlet_make_room(&teller->outlet))
    teller->stamp = outlet_stamp(&teller->outlet);
}

// With a size of 0, null is no failure of `realloc`.
void telling_end_call(Thread *thread, uint64_t block) {
  const Allocation *call = &thread->allocation;
  Teller *teller = call->role != ROLE_FREE ? find_teller(thread) : NULL;
  if (!teller)
    return;
  Outlet *outlet = &teller->outlet;
  if (call->given_block && (block || !call->size))
    outlet_append(outlet, teller->stamp, heap_pack(HEAP_FREE, block != 0, call->given_block), 0);
  outlet_publish(outlet);
  if (block)
    outlet_send(outlet, heap_pack(HEAP_ALLOCATE, teller->stack, block), &call->size);
}

void telling_note_image(void) {
  salt++;
  told_code_forget();
}

void telling_note_fork(void) {
  if (!session)
    return;
  parent_process_id = own_process_id;
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  is_announced = false;
  life++;
  telling_note_image();
  session = SYSTEM_CALL(SYS_getppid, 0) ? session : NULL; // Else it has a namespace of its own.
}

void telling_note_thread(Thread *thread) {
  if (thread->teller)
    thread->teller->life = 0;
}

// What the allocator maps is in the heap already, and the loader maps for its objects' variables.
static void tell_of_map(Thread *thread, HeapMapKind kind, HeapMapCall call) {
  system_lock();
  bool is_loaders =
      loader_bias && image_get(function_get(thread->function)->image)->bias == loader_bias;
  Teller *teller = thread->allocation.return_slot || is_loaders ? NULL : find_teller(thread);
  if (teller)
    outlet_send(&teller->outlet, heap_pack(HEAP_MAP, 0, kind), &call);
  system_unlock();
}

static void tell_of_life(Thread *thread) {
  system_lock();
  Teller *teller = is_announced ? find_teller(thread) : NULL;
  if (teller)
    outlet_send_text(&teller->outlet, HEAP_ALIVE, 0, "", 0);
  system_unlock();
}

void telling_before_system_call(Thread *thread, const SystemCall *call) {
  if (session && call->number == SYS_munmap)
    tell_of_map(thread, MAP_IS_GONE, (HeapMapCall){call->arguments[0], .size = call->arguments[1]});
  else if (session && call->number == SYS_exit_group)
    tell_of_life(thread);
}

// The agent does not see the stacks of threads either.
void telling_after_system_call(Thread *thread, const SystemCall *call, int64_t result) {
  const uint64_t *arguments = call->arguments, flags = arguments[3];
  if (!session || result < 0)
    return;
  if (call->number == SYS_mmap && flags & (MAP_ANONYMOUS | MAP_FIXED) && !(flags & MAP_STACK))
    tell_of_map(thread, flags & MAP_ANONYMOUS ? MAP_IS_ANONYMOUS : MAP_IS_GONE,
                (HeapMapCall){result, .size = arguments[1]});
  else if (call->number == SYS_mremap)
    tell_of_map(thread, MAP_IS_MOVED,
                (HeapMapCall){result, arguments[2], arguments[0],
                              flags & MREMAP_DONTUNMAP ? 0 : arguments[1]});
}
