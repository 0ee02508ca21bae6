// Usage: workers ROUNDS THREADS TICKS [linger]. In each round the threads start together, and each
// calls `tick` that often. With "linger", one more thread does so, and is still there at exit.
#include "check.h"
#include "tick.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 4096, STACK_SIZE = 128 << 10, FLOOD_SIZE = 4 << 20 };

static pthread_barrier_t start;
static long ticks;
static int pipe_ends[2];
static _Thread_local long own_ticks;

KEEP static void work(void) {
  for (own_ticks = 0; own_ticks < ticks; own_ticks++)
    tick();
}

KEEP static void *worker(void *unused) {
  pthread_barrier_wait(&start);
  work();
  return unused;
}

// The write is more than the pipe holds. So once a byte arrives, this thread is in the kernel for
// good, where the process's end cannot blur its count.
KEEP static void *lingerer(void *unused) {
  static char flood[FLOOD_SIZE];
  tick_times(ticks);
  while (write(pipe_ends[1], flood, sizeof flood) > 0)
    continue;
  return unused;
}

static pthread_t spawn(void *(*function)(void *)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_t thread;
  CHECK(pthread_create(&thread, &attributes, function, NULL) == 0);
  pthread_attr_destroy(&attributes);
  return thread;
}

static void run_round(long count) {
  static pthread_t threads[MOST_THREADS];
  CHECK(count <= MOST_THREADS && pthread_barrier_init(&start, NULL, count) == 0);
  for (long i = 0; i < count; i++)
    threads[i] = spawn(worker);
  for (long i = 0; i < count; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
  pthread_barrier_destroy(&start);
}

int main(int argc, char **argv) {
  CHECK(argc >= 4);
  ticks = strtol(argv[3], NULL, 10);
  for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--)
    run_round(strtol(argv[2], NULL, 10));
  if (argc > 4) {
    CHECK(pipe(pipe_ends) == 0);
    spawn(lingerer);
    CHECK(read(pipe_ends[0], &(char){0}, 1) == 1);
  }
}
