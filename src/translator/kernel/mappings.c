// The lock is not held across these calls, which can wait on another thread. So a
// region is removed before its memory goes, and added after its memory comes.
#include "translator/kernel/mappings.h"

#include "translator/cache/cache.h"
#include "translator/cache/flush.h"
#include "translator/data/storage.h"
#include "translator/guest/presence.h"
#include "translator/host/channel.h"
#include "translator/repeatable/repeatable.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>

static uint64_t lowest_placed = CACHE_PREFERRED_START;
static uint64_t break_start, break_end;

uint64_t mappings_place_object(uint64_t size) {
  // A huge program at a fixed address may lie there, and the kernel would then choose.
  bool is_taken = is_repeatable && break_end > LOWEST_OBJECT_ADDRESS && break_start <= UINT32_MAX;
  size = page_ceiling(size);
  if (is_taken || size > lowest_placed - LOWEST_OBJECT_ADDRESS)
    return 0;
  return lowest_placed -= size;
}

void mappings_emulate_break(uint64_t start) {
  break_start = break_end = start;
}

bool mappings_overlap_emulated_heap(uint64_t start, uint64_t end) {
  return break_end > break_start && start < break_end && end > break_start;
}

static bool move_break(uint64_t old_end, uint64_t new_end) {
  if (new_end < old_end)
    SYSTEM_CALL(SYS_munmap, new_end, old_end - new_end);
  return new_end <= old_end ||
         !system_failed(SYSTEM_CALL(SYS_mmap, old_end, new_end - old_end, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, WORD(-1)));
}

int64_t mappings_break(Thread *thread, const SystemCall *call) {
  if (!break_start)
    return switch_system_call(call, thread);
  uint64_t wanted = call->arguments[0];
  system_lock();
  if (wanted >= break_start && page_ceiling(wanted) >= wanted &&
      move_break(page_ceiling(break_end), page_ceiling(wanted)))
    break_end = wanted;
  uint64_t end = break_end;
  system_unlock();
  return (int64_t)end;
}

static bool is_valid_range(uint64_t start, uint64_t end) {
  return start == page_floor(start) && start < end && end <= END_OF_USER_SPACE;
}

// Moves the cache if the program wants its addresses. A flush can be put off, so this may fail.
static void vacate(uint64_t start, uint64_t size) {
  enum { MOST_ATTEMPTS = 100 };
  uint64_t end = page_ceiling(start + size);
  for (int i = 0; i < MOST_ATTEMPTS && is_valid_range(start, end) && cache_overlaps(start, end);
       i++) {
    system_lock();
    cache_ask_to_move();
    flush_ask();
    system_unlock();
    flush_run();
    SYSTEM_CALL(SYS_sched_yield, 0);
  }
}

static void forget_range(uint64_t start, uint64_t size) {
  uint64_t end = page_ceiling(start + size);
  if (!is_valid_range(start, end))
    return;
  vacate(start, size);
  if (cache_overlaps(start, end))
    channel_fail("the program claims the addresses from %#lx to %#lx, where translated code lies",
                 start, end);
  system_lock();
  regions_unmap(start, end);
  system_unlock();
}

static void add_code(uint64_t start, uint64_t size, int fd, uint64_t offset, bool may_change) {
  system_lock();
  regions_map_code(start, page_ceiling(start + size), fd, offset, may_change, false);
  system_unlock();
}

// A mere hint would not do: for a large file, Linux passes over it unless a huge page more is free.
static int64_t map_object(Thread *thread, const SystemCall *call) {
  SystemCall placed = *call;
  system_lock();
  placed.arguments[0] = mappings_place_object(call->arguments[1]);
  system_unlock();
  placed.arguments[3] |= placed.arguments[0] ? MAP_FIXED_NOREPLACE : 0;
  int64_t start = switch_system_call(&placed, thread);
  return start == -EEXIST ? switch_system_call(call, thread) : start;
}

int64_t mappings_map(Thread *thread, const SystemCall *call) {
  uint64_t size = call->arguments[1];
  int protection = (int)call->arguments[2];
  int flags = (int)call->arguments[3];
  int64_t start;
  if (flags & MAP_FIXED) {
    forget_range(call->arguments[0], size);
    start = system_call(call);
  } else if (flags & MAP_FIXED_NOREPLACE) {
    vacate(call->arguments[0], size);
    start = switch_system_call(call, thread);
  } else {
    // Only dynamic loaders still pass this flag.
    bool is_object = !call->arguments[0] && flags & MAP_DENYWRITE;
    start = is_object ? map_object(thread, call) : switch_system_call(call, thread);
  }
  if (!system_failed(start) && protection & PROT_EXEC)
    add_code(start, size, flags & MAP_ANONYMOUS ? -1 : (int)call->arguments[4], call->arguments[5],
             protection & PROT_WRITE || flags & MAP_SHARED);
  if (!system_failed(start) && flags & (MAP_STACK | MAP_GROWSDOWN)) {
    system_lock();
    storage_note_stack(start, start + size);
    system_unlock();
  }
  return start;
}

static int64_t unmap(uint64_t start, uint64_t size) {
  forget_range(start, size);
  if (is_data_followed && is_valid_range(start, page_ceiling(start + size))) {
    system_lock();
    storage_forget(start, page_ceiling(start + size));
    system_unlock();
  }
  int64_t result = SYSTEM_CALL(SYS_munmap, start, size);
  system_lock();
  if (result == 0 && start == lowest_placed)
    lowest_placed = page_ceiling(start + size);
  system_unlock();
  return result;
}

int64_t mappings_unmap(Thread *thread, const SystemCall *call) {
  (void)thread;
  uint64_t start = call->arguments[0];
  uint64_t end = page_ceiling(start + call->arguments[1]);
  if (!is_valid_range(start, end) || !cache_overlaps(start, end))
    return unmap(start, call->arguments[1]);
  // As far as the program knows, nothing is where the cache is.
  if (start < cache_start())
    unmap(start, cache_start() - start);
  if (end > cache_end())
    unmap(cache_end(), end - cache_end());
  return 0;
}

void mappings_note_protection(uint64_t start, uint64_t end, int protection) {
  enum { DEEPEST_STACK = 1024 * MEBIBYTE };
  if (protection & PROT_GROWSDOWN) {
    struct rlimit limit = {0};
    SYSTEM_CALL(SYS_getrlimit, RLIMIT_STACK, WORD(&limit));
    start -= page_floor(limit.rlim_cur < DEEPEST_STACK ? limit.rlim_cur : DEEPEST_STACK);
  }
  regions_protect(start, end, protection);
}

int64_t mappings_protect(Thread *thread, const SystemCall *call) {
  uint64_t start = call->arguments[0];
  uint64_t end = page_ceiling(start + call->arguments[1]);
  int64_t result = switch_system_call(call, thread);
  if (result != 0)
    return result;
  system_lock();
  // Retiring a block overwrites its start, where another thread may be when code is patched live.
  bool stops_threads = !thread_is_alone() && regions_are_trusted(start, end);
  if (stops_threads) {
    system_unlock();
    while (!presence_close_cache())
      SYSTEM_CALL(SYS_sched_yield, 0);
    presence_empty_cache();
    system_lock();
  }
  mappings_note_protection(start, end, (int)call->arguments[2]);
  system_unlock();
  if (stops_threads)
    presence_open_cache();
  return 0;
}

int64_t mappings_remap(Thread *thread, const SystemCall *call) {
  (void)thread;
  system_lock();
  bool is_executable = regions_find(call->arguments[0]);
  system_unlock();
  if (call->arguments[3] & MREMAP_FIXED)
    forget_range(call->arguments[4], call->arguments[2]);
  if (is_executable)
    forget_range(call->arguments[0], call->arguments[1]);
  int64_t start = system_call(call);
  if (is_executable && system_failed(start))
    add_code(call->arguments[0], call->arguments[1], -1, 0, true);
  else if (is_executable)
    add_code(start, call->arguments[2], -1, 0, true);
  return start;
}

int64_t mappings_attach(Thread *thread, const SystemCall *call) {
  int64_t start = switch_system_call(call, thread);
  struct shmid_ds segment;
  if (!system_failed(start) && call->arguments[2] & SHM_EXEC &&
      SYSTEM_CALL(SYS_shmctl, call->arguments[0], IPC_STAT, WORD(&segment)) == 0)
    add_code(start, segment.shm_segsz, -1, 0, true);
  return start;
}

// Locking pages ahead of their use would fill in the gigabytes that we only reserve.
int64_t mappings_lock_all(Thread *thread, const SystemCall *call) {
  SystemCall lazily = *call;
  if (lazily.arguments[0] & (MCL_CURRENT | MCL_FUTURE))
    lazily.arguments[0] |= MCL_ONFAULT;
  return switch_system_call(&lazily, thread);
}
