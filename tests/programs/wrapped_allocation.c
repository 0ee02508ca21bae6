// All the cost lies beneath a wrapper of the allocator, inlined or not.
#include <stdlib.h>

#ifndef INLINING
#define INLINING noinline
#endif

static void *volatile latest;

__attribute__((INLINING)) static inline void *xcalloc(size_t size) {
  void *block = calloc(1, size);
  if (!block)
    abort();
  return block;
}

int main(void) {
  for (int i = 0; i < 20000; i++)
    latest = xcalloc(64); // blamed
  return 0;
}
