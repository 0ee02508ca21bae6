// The C library's functions that allocate and map memory, which pass each call on to whichever
// allocator comes next.
#pragma once
#include <stdbool.h>

// clang-format off
#define ALLOCATOR_FUNCTIONS(EACH)                                       \
  EACH(malloc) EACH(calloc) EACH(realloc) EACH(reallocarray) EACH(free) \
  EACH(aligned_alloc) EACH(memalign) EACH(posix_memalign) EACH(valloc) EACH(pvalloc) \
  EACH(mmap) EACH(mmap64) EACH(munmap) EACH(mremap)
// clang-format on

// The function of that name that ours stands in front of, or null.
void *allocator_find_next(const char *name);

// Ours of that name, or null.
void *allocator_find_ours(const char *name);

// Before its symbol is changed. The name must last. Returns false if there is no room.
bool allocator_remember(const char *name, void *function);

// For an agent that was loaded into a running program, before any call reaches it.
void allocator_adopt(void);

// Whether the program has a function of that name itself, which then comes first.
bool allocator_is_bypassed(const char *name);

// Whether a function is in the same library as the next `malloc`.
bool allocator_has(const void *function);
