// Calls inner() 100 times, which allocates 24 bytes and spins; sleeps for half a second; and has a
// thread allocate once and spin. Then it executes its arguments, if there are any.
#include "check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile block;
static volatile int sink;

static KEEP void spin(int steps) {
  for (int i = 0; i < steps; i++)
    sink = i;
}

static KEEP void inner(int size) {
  volatile char varying[size];
  varying[0] = 0;
  block = malloc(24);
  spin(1000000);
  free(block);
  sink = (unsigned char)varying[0];
}

static KEEP void rest(void) {
  sink = usleep(500000);
}

static KEEP void outer(void) {
  volatile char large[40000];
  for (int i = 0; i < 100; i++) {
    large[i] = 1;
    inner(large[i] + i);
  }
  rest();
  sink = 0;
}

static KEEP void *worker(void *unused) {
  block = malloc(1);
  spin(50000000);
  free(block);
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread;
  CHECK(dlsym(RTLD_NEXT, "puts") == (void *)puts);
  outer();
  CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
  return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
