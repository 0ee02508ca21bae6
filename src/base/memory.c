#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void memory_exhausted(void) {
  fputs("quern: out of memory\n", stderr);
  abort();
}

void *memory_new(size_t count, size_t item_size) {
  void *memory = calloc(count ? count : 1, item_size ? item_size : 1);
  if (!memory)
    memory_exhausted();
  return memory;
}

void *memory_resize(void *memory, size_t count, size_t item_size) {
  size_t size;
  if (__builtin_mul_overflow(count, item_size, &size))
    memory_exhausted();
  memory = realloc(memory, size ? size : 1);
  if (!memory)
    memory_exhausted();
  return memory;
}

void memory_free_pointed(void *pointer_to_pointer) {
  free(*(void **)pointer_to_pointer);
}
