// busy_threads THREADS FRAME_KB ROUNDS: each thread works below a frame of that size, along some
// thousands of call paths. With a frame the rounds are of fixed work, and otherwise milliseconds.
#include <alloca.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DEPTH = 12, SPINS = 200, CALLS_PER_ROUND = 2000, DECIMAL = 10, MOST_THREADS = 64 };

static long frame_size, rounds;

// NOLINTBEGIN(misc-no-recursion)
static unsigned descend(unsigned path, int depth);

__attribute__((noinline)) static unsigned left(unsigned path, int depth) {
  return descend(path, depth) * 3;
}

__attribute__((noinline)) static unsigned right(unsigned path, int depth) {
  return descend(path, depth) ^ path;
}

static unsigned descend(unsigned path, int depth) {
  if (depth)
    return (path & 1 ? left : right)(path >> 1, depth - 1) + 1;
  for (int i = 0; i < SPINS; i++)
    path = path * path + (unsigned)i;
  return path;
}
// NOLINTEND(misc-no-recursion)

static long cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *work(void *result) {
  char *frame = memset(alloca((size_t)frame_size + 1), 1, (size_t)frame_size + 1);
  unsigned sum = 0, path = 0;
  for (long round = 0; (frame_size ? round : cpu_ms()) < rounds; round++)
    for (int call = 0; call < CALLS_PER_ROUND; call++)
      sum += descend(path++, DEPTH);
  *(volatile unsigned *)result = sum + (unsigned)frame[sum % (frame_size + 1)];
  return NULL;
}

int main(int argc, char **argv) {
  long count = argc == 4 ? strtol(argv[1], NULL, DECIMAL) : 0;
  if (count < 1 || count > MOST_THREADS)
    return 2;
  frame_size = strtol(argv[2], NULL, DECIMAL) * 1000;
  rounds = strtol(argv[3], NULL, DECIMAL);
  pthread_t threads[MOST_THREADS];
  unsigned results[MOST_THREADS];
  for (long i = 0; i < count; i++)
    pthread_create(&threads[i], NULL, work, &results[i]);
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
}
