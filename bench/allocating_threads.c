// allocating_threads THREADS MILLIONS: each thread makes that many allocations of mixed sizes and
// lifetimes, some ten frames down.
#include <pthread.h>
#include <stdlib.h>

enum { LIVE_BLOCKS = 4096, DEPTH = 8, DECIMAL = 10, MOST_THREADS = 64, LARGEST_BLOCK = 256 };

static long count;

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) static char *descend(unsigned random, int depth) {
  char *block = depth ? descend(random, depth - 1) : malloc(1 + random % LARGEST_BLOCK);
  *(volatile char *)block = (char)depth;
  return block;
}

static void *work(void *unused) {
  char *blocks[LIVE_BLOCKS] = {0};
  unsigned random = 1;
  for (long i = 0; i < count; i++) {
    random = random * 1664525 + 1013904223;
    char **block = &blocks[(random >> 8) % LIVE_BLOCKS];
    free(*block);
    *block = descend(random >> 20, DEPTH - (int)(random >> 30));
  }
  for (int i = 0; i < LIVE_BLOCKS; i++)
    free(blocks[i]);
  return unused;
}

int main(int argc, char **argv) {
  long thread_count = argc == 3 ? strtol(argv[1], NULL, DECIMAL) : 0;
  if (thread_count < 1 || thread_count > MOST_THREADS)
    return 2;
  count = strtol(argv[2], NULL, DECIMAL) * 1000000;
  pthread_t threads[MOST_THREADS];
  for (long i = 0; i < thread_count; i++)
    pthread_create(&threads[i], NULL, work, NULL);
  for (long i = 0; i < thread_count; i++)
    pthread_join(threads[i], NULL);
}
