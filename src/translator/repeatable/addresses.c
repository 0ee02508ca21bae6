#include "translator/repeatable/addresses.h"

#include "translator/kernel/mappings.h"
#include "translator/repeatable/caveats.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>

typedef struct {
  uint64_t start, end;
} Range;

static const Range USUAL_ZONE = {UINT64_C(0x300000000000), FIXED_MAPPINGS_END};
static const Range LOW_ZONE = {UINT64_C(0x40000000), LOWEST_OBJECT_ADDRESS};

enum { RANGE_LIMIT = 1 << 20, HUGE_PAGE_BYTES = 2 * MEBIBYTE, MOST_ABOVE_STACK = 64 * MEBIBYTE };

// What the program has mapped, from the highest down, with gaps between. Needs the lock.
static Range *used;
static size_t used_count;

void addresses_init(void) {
  used = system_reserve(RANGE_LIMIT * sizeof *used);
}

static size_t first_starting_below(uint64_t address) {
  size_t low = 0;
  for (size_t high = used_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (used[middle].start < address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// With the table full, the kernel finds that our next choice is taken, and makes its own.
static void replace(size_t first, size_t end, const Range *ranges, size_t count) {
  if (used_count + count > RANGE_LIMIT)
    return;
  if (first + count != end)
    memmove(&used[first + count], &used[end], (used_count - end) * sizeof *used);
  memcpy(&used[first], ranges, count * sizeof *used);
  used_count += first + count - end;
}

static void mark_used(Range range) {
  size_t first = first_starting_below(range.end + 1), end = first;
  for (; end < used_count && used[end].end >= range.start; end++) {
    range.start = used[end].start < range.start ? used[end].start : range.start;
    range.end = used[end].end > range.end ? used[end].end : range.end;
  }
  replace(first, end, &range, 1);
}

static void mark_free(Range range) {
  size_t first = first_starting_below(range.end), end = first, count = 0;
  Range kept[2];
  for (; end < used_count && used[end].end > range.start; end++) {
    if (used[end].end > range.end)
      kept[count++] = (Range){range.end, used[end].end};
    if (used[end].start < range.start)
      kept[count++] = (Range){used[end].start, range.start};
  }
  replace(first, end, kept, count);
}

static void note(void (*mark)(Range), uint64_t start, uint64_t size) {
  system_lock();
  if (size)
    mark((Range){start, page_ceiling(start + size)});
  system_unlock();
}

// The highest gap that fits, aligned for huge pages as the kernel would have it.
static uint64_t take_from(Range zone, uint64_t size) {
  size = page_ceiling(size);
  uint64_t alignment = size % HUGE_PAGE_BYTES ? PAGE_BYTES : HUGE_PAGE_BYTES, found = 0;
  system_lock();
  size_t next = first_starting_below(zone.end);
  for (uint64_t top = zone.end; size && top > zone.start && top - zone.start >= size;
       top = used[next++].start) {
    uint64_t start = (top - size) & -alignment;
    if (next == used_count || used[next].end <= start) {
      mark_used((Range){found = start, start + size});
      break;
    }
  }
  system_unlock();
  return found;
}

uint64_t addresses_take(uint64_t size) {
  return take_from(USUAL_ZONE, size);
}

static bool reserve(uint64_t start, uint64_t size) {
  return !system_failed(
      SYSTEM_CALL(SYS_mmap, start, size, PROT_NONE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, WORD(-1)));
}

// The kernel would follow such a hint.
static bool is_vacant(uint64_t hint, uint64_t size) {
  return page_floor(hint) && reserve(page_floor(hint), size) &&
         SYSTEM_CALL(SYS_munmap, page_floor(hint), size) == 0;
}

// A place that turned out to be taken stays marked, so it is not chosen again.
static int64_t conclude(int64_t result, uint64_t chosen, uint64_t size) {
  if (!system_failed(result))
    note(mark_used, result, size);
  else if (chosen)
    note(mark_free, chosen, size);
  if (!system_failed(result) && WORD(result) != chosen)
    caveat_note(CAVEAT_ADDRESSES);
  return result;
}

static uint64_t place_object(uint64_t size) {
  system_lock();
  uint64_t place = mappings_place_object(size);
  system_unlock();
  return place;
}

static int64_t map(Thread *thread, const SystemCall *call, CallRunner *run) {
  uint64_t hint = call->arguments[0], size = call->arguments[1];
  int flags = (int)call->arguments[3];
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
    int64_t start = run(thread, call);
    note(mark_used, start, system_failed(start) ? 0 : size);
    return start;
  }
  if (flags & MAP_HUGETLB)
    size = (size + HUGE_PAGE_BYTES - 1) & -WORD(HUGE_PAGE_BYTES);
  uint64_t place = is_vacant(hint, size)            ? page_floor(hint)
                   : !hint && flags & MAP_DENYWRITE ? place_object(size)
                                                    : 0;
  SystemCall placed = *call;
  placed.arguments[0] = place ? place : take_from(flags & MAP_32BIT ? LOW_ZONE : USUAL_ZONE, size);
  // The kernel passes over a mere hint for a large file, unless there is a huge page to spare.
  placed.arguments[3] |= placed.arguments[0] ? MAP_FIXED_NOREPLACE : 0;
  int64_t start = run(thread, &placed);
  placed.arguments[3] = call->arguments[3];
  return conclude(system_failed(start) ? run(thread, &placed) : start, placed.arguments[0], size);
}

static int64_t remap_as_told(Thread *thread, const SystemCall *call, CallRunner *run) {
  const uint64_t *arguments = call->arguments;
  int64_t start = run(thread, call);
  if (system_failed(start))
    return start;
  // Not one after the other where it stays, or another thread could choose the same place.
  uint64_t kept = WORD(start) == arguments[0] ? page_ceiling(arguments[2]) : 0;
  if (!(arguments[3] & MREMAP_DONTUNMAP) && kept < arguments[1])
    note(mark_free, arguments[0] + kept, arguments[1] - kept);
  note(mark_used, start, arguments[2]);
  return start;
}

static int64_t remap(Thread *thread, const SystemCall *call, CallRunner *run) {
  uint64_t size = call->arguments[2], flags = call->arguments[3];
  if (flags & MREMAP_FIXED || !(flags & MREMAP_MAYMOVE))
    return remap_as_told(thread, call, run);
  SystemCall changed = *call;
  changed.arguments[3] = flags & ~WORD(MREMAP_MAYMOVE);
  int64_t start = flags & MREMAP_DONTUNMAP ? -ENOMEM : remap_as_told(thread, &changed, run);
  if (start != -ENOMEM)
    return start;
  // The move would replace whatever is there.
  uint64_t place = addresses_take(size);
  if (!place || !reserve(place, size))
    return conclude(remap_as_told(thread, call, run), place, size);
  changed.arguments[3] = flags | MREMAP_FIXED;
  changed.arguments[4] = place;
  start = remap_as_told(thread, &changed, run);
  if (system_failed(start))
    SYSTEM_CALL(SYS_munmap, place, size);
  return conclude(start, place, size);
}

// Its addresses are not used again after shmdt, which does not say how many they were.
static int64_t attach(Thread *thread, const SystemCall *call, CallRunner *run) {
  struct shmid_ds segment = {0};
  SYSTEM_CALL(SYS_shmctl, call->arguments[0], IPC_STAT, WORD(&segment));
  SystemCall placed = *call;
  placed.arguments[1] = call->arguments[1] ? 0 : addresses_take(segment.shm_segsz);
  int64_t start = placed.arguments[1] ? run(thread, &placed) : -EINVAL;
  if (start == -EINVAL)
    start = run(thread, call);
  if (!call->arguments[1])
    return conclude(start, placed.arguments[1], segment.shm_segsz);
  note(mark_used, start, system_failed(start) ? 0 : segment.shm_segsz);
  return start;
}

int64_t addresses_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  if (call->number == SYS_mmap)
    return map(thread, call, run);
  if (call->number == SYS_mremap)
    return remap(thread, call, run);
  if (call->number == SYS_shmat)
    return attach(thread, call, run);
  int64_t result = run(thread, call);
  if (result == 0)
    note(mark_free, call->arguments[0], call->arguments[1]);
  return result;
}

bool addresses_are_foreign(uint64_t start, uint64_t end) {
  if (start <= FIXED_HEAP_START || mappings_overlap_emulated_heap(start, end) ||
      (end > FIXED_MAPPINGS_END && start < FIXED_STACK_POINTER + MOST_ABOVE_STACK))
    return false;
  system_lock();
  size_t at = first_starting_below(end);
  bool is_used = at < used_count && used[at].end > start;
  system_unlock();
  return !is_used;
}
