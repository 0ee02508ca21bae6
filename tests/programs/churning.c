// Allocates from several threads until its input ends, and fails if it notices a visitor. With an
// argument, its first thread also allocates, and none waits.
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum { THREADS = 2, LIVE_BLOCKS = 64, ROUNDS_BETWEEN_LOOKS = 10000 };

static atomic_bool must_stop;

KEEP static char *refill(char *block, unsigned round) {
  free(block);
  block = malloc(2000 + round % 3000);
  block[0] = (char)round;
  return block;
}

// The sum stays in a vector register, and errno stays as it was set.
KEEP static void churn(int poller) {
  char *blocks[LIVE_BLOCKS] = {0};
  double sum = 0;
  for (unsigned round = 1; !must_stop; round++) {
    char **block = &blocks[round % LIVE_BLOCKS];
    CHECK(!*block || **block == (char)(round - LIVE_BLOCKS));
    *block = refill(*block, round);
    errno = EDOM;
    for (volatile int i = 0; i < 4; i++)
      sum += 0.25;
    CHECK(sum == round && *(volatile int *)&errno == EDOM);
    if (poller >= 0 && round % ROUNDS_BETWEEN_LOOKS == 0)
      must_stop = epoll_wait(poller, &(struct epoll_event){0}, 1, 0) != 0;
  }
  for (int i = 0; i < LIVE_BLOCKS; i++)
    free(blocks[i]);
}

static void *work(void *unused) {
  churn(-1);
  return unused;
}

int main(int argc, char **argv) {
  (void)argv;
  int poller = epoll_create1(0);
  CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){.events = EPOLLIN}) ==
        0);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
  dprintf(STDOUT_FILENO, "ready\n");
  if (argc > 1)
    churn(poller);
  else
    CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, -1) == 1);
  must_stop = true;
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}
