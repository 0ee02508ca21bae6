// Work for perf to sample. It runs for a given time of the processor, so that it is sampled as
// often on any machine. Nothing is inlined, and no call is a jump.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum { ROUND = 20000, DEPTH = 6, PAGES = 64, PAGE_BYTES = 4096, NAP_US = 20000, NAPS = 3 };

static volatile unsigned sink;
static long limit_ms;

static inline __attribute__((always_inline)) void spin(int rounds) {
  for (volatile int i = 0; i < rounds * ROUND; i++)
    sink += i;
}

APART static void light(void) {
  spin(1);
}

APART static void heavy(void) {
  spin(3);
}

APART static void descend(int depth) {
  if (depth)
    descend(depth - 1);
  else
    heavy();
  sink++;
}

APART static void both(void) {
  light();
  heavy();
  spin(1);
}

APART static void touch_pages(void) {
  size_t size = (size_t)PAGES * PAGE_BYTES;
  volatile char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t at = 0; at < size; at += PAGE_BYTES)
    pages[at] = 1;
}

APART static long used_ms(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

APART static void work(void) {
  for (long end_ms = used_ms() + limit_ms; used_ms() < end_ms;) {
    both();
    descend(DEPTH);
  }
}

APART static void *in_thread(void *unused) {
  pthread_setname_np(pthread_self(), "helper");
  work();
  return unused;
}

APART static void in_child(const char *program, const char *milliseconds) {
  work();
  execl(program, program, milliseconds, NULL);
  abort();
}

APART static void start_family(char **arguments) {
  pid_t child = fork();
  if (!child)
    in_child(arguments[3], arguments[1]);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  waitpid(child, NULL, 0);
}

// sampled MILLISECONDS [naps | family PROGRAM]
int main(int count, char **arguments) {
  limit_ms = strtol(arguments[1], NULL, 10);
  const char *scenario = count > 2 ? arguments[2] : "";
  if (strcmp(scenario, "family") == 0)
    start_family(arguments);
  for (int i = 0; i < NAPS && strcmp(scenario, "naps") == 0; i++)
    usleep(NAP_US);
  touch_pages();
  work();
  return 0;
}
