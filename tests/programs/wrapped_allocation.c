// The cost lies beneath a wrapper of the allocator, inlined or not; with an argument, within it.
#include <stdlib.h>

#ifndef INLINING
#define INLINING noinline
#endif

static void *volatile latest;
static volatile int delay;

__attribute__((INLINING)) static inline void *xcalloc(size_t size) {
  for (int i = 0; i < delay; i++) // slow
    continue;
  void *block = calloc(1, size);
  if (!block)
    abort();
  return block;
}

int main(int argc, char **argv) {
  (void)argv;
  delay = argc > 1 ? 1000 : 0;
  for (int i = 0; i < 20000; i++)
    latest = xcalloc(64); // blamed
  return 0;
}
