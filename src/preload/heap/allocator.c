#include "preload/heap/allocator.h"

#include "preload/common/system.h"
#include "preload/heap/tracker.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// It is looked up when first needed, and again on attaching.
#define DEFINE_NEXT(name)                                                                          \
  static __typeof__(&(name)) found_##name;                                                         \
  static __typeof__(&(name)) next_##name(void) {                                                   \
    return found_##name ?: (found_##name = allocator_find_next(#name));                            \
  }
#define FIND_AGAIN(name) found_##name = allocator_find_next(#name);

ALLOCATOR_FUNCTIONS(DEFINE_NEXT)

enum { MOST_ORIGINALS = 64 };

typedef struct {
  const char *name;
  void *function;
} Original;

static bool was_loaded_late;
static Original originals[MOST_ORIGINALS];
static _Atomic size_t original_count;

static struct link_map *library_of(const void *function) {
  struct dl_find_object object;
  return _dl_find_object((void *)function, &object) == 0 ? object.dlfo_link_map : NULL;
}

// A program at a fixed address that takes a function's address has an undefined symbol with a
// value.
static bool is_definition(void *function) {
  Dl_info place;
  const Elf64_Sym *symbol = NULL;
  return dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx != SHN_UNDEF;
}

// Those that were loaded with the program come first in the list, in the order of their precedence.
static void *find_in_libraries(const char *name) {
  for (struct link_map *map = _r_debug.r_map->l_next; map; map = map->l_next) {
    void *library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : NULL;
    if (function && library_of(function) == map && map != library_of((const void *)library_of))
      return function;
  }
  return NULL;
}

// A library that dlopen loaded has only its own dependencies after it.
void *allocator_find_next(const char *name) {
  for (size_t i = 0; i < original_count; i++)
    if (!strcmp(originals[i].name, name))
      return originals[i].function;
  return was_loaded_late ? find_in_libraries(name) : dlsym(RTLD_NEXT, name);
}

bool allocator_remember(const char *name, void *function) {
  if (original_count == MOST_ORIGINALS)
    return false;
  originals[original_count] = (Original){name, function};
  original_count++;
  return true;
}

void allocator_adopt(void) {
  was_loaded_late = true;
  ALLOCATOR_FUNCTIONS(FIND_AGAIN)
}

bool allocator_has(const void *function) {
  return library_of(function) == library_of((const void *)next_malloc());
}

bool allocator_is_bypassed(const char *name) {
  void *first = dlsym(RTLD_DEFAULT, name);
  return first && library_of(first) == _r_debug.r_map && is_definition(first);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED void *malloc(size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_malloc()(size), size, CALLER);
}

EXPORTED void *calloc(size_t count, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_calloc()(count, size), count * size, CALLER);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_aligned_alloc()(alignment, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_memalign()(alignment, size), size, CALLER);
}

EXPORTED void *valloc(size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_valloc()(size), size, CALLER);
}

EXPORTED void *pvalloc(size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  return tracker_leave_with(tracker, next_pvalloc()(size), size, CALLER);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  int failure = next_posix_memalign()(block, alignment, size);
  tracker_leave_with(tracker, failure ? NULL : *block, size, CALLER);
  return failure;
}

// Even where the block stays in place, the old one is freed and a new one allocated. With a size
// of 0, null is no failure.
EXPORTED void *realloc(void *old, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  tracker_offer(tracker);
  void *block = next_realloc()(old, size);
  tracker_settle_offer(tracker, block || !size ? old : NULL, block);
  return tracker_leave_with(tracker, block, size, CALLER);
}

EXPORTED void *reallocarray(void *old, size_t count, size_t size) {
  Tracker *tracker = tracker_enter(CALLER);
  tracker_offer(tracker);
  void *block = next_reallocarray()(old, count, size);
  tracker_settle_offer(tracker, block || !count || !size ? old : NULL, block);
  return tracker_leave_with(tracker, block, count * size, CALLER);
}

// The further arguments mean something only in a request of quern.h.
EXPORTED void free_or_note(void *block, uint64_t mark, uint64_t pool, uint64_t part,
                           uint64_t size) __asm__("free");
void free_or_note(void *block, uint64_t mark, uint64_t pool, uint64_t part, uint64_t size) {
  PoolRequest request = heap_pool_request(WORD(block), mark);
  if (request) {
    tracker_note_pool(request, (HeapPoolCall){pool, part, size}, CALLER);
    return;
  }
  Tracker *tracker = block ? tracker_enter(CALLER) : NULL;
  tracker_free(tracker, block);
  next_free()(block);
  tracker_leave(tracker);
}

// What an allocator maps is in the heap already. A file may take an anonymous mapping's place.
static void *note_mapping(void *start, size_t size, int flags, const void *caller) {
  if (start != MAP_FAILED && flags & (MAP_ANONYMOUS | MAP_FIXED) && !allocator_has(caller))
    tracker_note_map(flags & MAP_ANONYMOUS ? MAP_IS_ANONYMOUS : MAP_IS_GONE,
                     (HeapMapCall){WORD(start), .size = size});
  return start;
}

EXPORTED void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
  return note_mapping(next_mmap()(hint, size, protection, flags, fd, offset), size, flags,
                      __builtin_return_address(0));
}

EXPORTED void *mmap64(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
  return note_mapping(next_mmap64()(hint, size, protection, flags, fd, offset), size, flags,
                      __builtin_return_address(0));
}

// Afterwards another thread could have been given the addresses.
EXPORTED int munmap(void *start, size_t size) {
  tracker_note_map(MAP_IS_GONE, (HeapMapCall){WORD(start), .size = size});
  return next_munmap()(start, size);
}

EXPORTED void *mremap(void *old, size_t old_size, size_t size, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
  va_end(arguments);
  void *start = next_mremap()(old, old_size, size, flags, wanted);
  if (start != MAP_FAILED)
    tracker_note_map(MAP_IS_MOVED, (HeapMapCall){WORD(start), size, WORD(old),
                                                 flags & MREMAP_DONTUNMAP ? 0 : old_size});
  return start;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The library is linked so that these are its own functions, whatever else has their names.
#define LIST(name) {#name, name},

void *allocator_find_ours(const char *name) {
  static const Original OURS[] = {ALLOCATOR_FUNCTIONS(LIST)};
  for (size_t i = 0; i < sizeof OURS / sizeof *OURS; i++)
    if (*name == *OURS[i].name && !strcmp(name, OURS[i].name))
      return OURS[i].function;
  return NULL;
}
