#include "preload/heap/allocator.h"

#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/heap/tracker.h"

#include <elf.h>
#include <malloc.h>
#include <stdlib.h>

DECLARE_NEXT(malloc)
DECLARE_NEXT(calloc)
DECLARE_NEXT(realloc)
DECLARE_NEXT(reallocarray)
DECLARE_NEXT(free)
DECLARE_NEXT(aligned_alloc)
DECLARE_NEXT(memalign)
DECLARE_NEXT(posix_memalign)
DECLARE_NEXT(valloc)
DECLARE_NEXT(pvalloc)

static const void *library_of(const void *function) {
  struct dl_find_object object;
  return _dl_find_object((void *)function, &object) == 0 ? object.dlfo_link_map : NULL;
}

bool allocator_has(const void *function) {
  return library_of(function) == library_of((const void *)next_malloc());
}

// A program at a fixed address that takes malloc's address has an undefined symbol with a value.
bool allocator_is_bypassed(void) {
  void *first = dlsym(RTLD_DEFAULT, "malloc");
  Dl_info place;
  const Elf64_Sym *symbol = NULL;
  return library_of(first) != library_of((const void *)library_of) &&
         dladdr1(first, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx != SHN_UNDEF;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED void *malloc(size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_malloc()(size), size, CALLER);
}

EXPORTED void *calloc(size_t count, size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_calloc()(count, size), count * size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_aligned_alloc()(alignment, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_memalign()(alignment, size), size, CALLER);
}

EXPORTED void *valloc(size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_valloc()(size), size, CALLER);
}

EXPORTED void *pvalloc(size_t size) {
  Tracker *tracker = tracker_enter();
  return tracker_leave_with(tracker, next_pvalloc()(size), size, CALLER);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter();
  int failure = next_posix_memalign()(block, alignment, size);
  tracker_leave_with(tracker, failure ? NULL : *block, size, CALLER);
  return failure;
}

// Even where the block stays in place, the old one is freed and a new one allocated. With a size
// of 0, null is no failure.
EXPORTED void *realloc(void *old, size_t size) {
  Tracker *tracker = tracker_enter();
  tracker_offer(tracker);
  void *block = next_realloc()(old, size);
  tracker_settle_offer(tracker, block || !size ? old : NULL);
  return tracker_leave_with(tracker, block, size, CALLER);
}

EXPORTED void *reallocarray(void *old, size_t count, size_t size) {
  Tracker *tracker = tracker_enter();
  tracker_offer(tracker);
  void *block = next_reallocarray()(old, count, size);
  tracker_settle_offer(tracker, block || !count || !size ? old : NULL);
  return tracker_leave_with(tracker, block, count * size, CALLER);
}

EXPORTED void free(void *block) {
  Tracker *tracker = block ? tracker_enter() : NULL;
  tracker_free(tracker, block);
  next_free()(block);
  tracker_leave(tracker);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
