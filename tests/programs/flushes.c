// Rewrites code so often that the translator has to start again several times, while threads,
// signal handlers and coroutines have frames open.
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

enum { PAGE = 4096, VERSIONS = 20000, SPINNERS = 2, TICKS = 1000, MOV_EAX = 0xb8, RET = 0xc3 };

static atomic_bool is_done;
static atomic_long ticks;

static uint8_t *code;

__attribute__((constructor)) static void map_code(void) {
  code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(code != MAP_FAILED);
}

// Two instructions a call.
KEEP static void rewrite(void) {
  for (int32_t version = 0; version < VERSIONS; version++) {
    code[0] = MOV_EAX;
    memcpy(code + 1, &version, sizeof version);
    code[1 + sizeof version] = RET;
    CHECK(((int (*)(void))code)() == version);
  }
  is_done = true;
}

KEEP static void *spin(void *unused) {
  while (!is_done) {
    for (int i = 0; i < TICKS; i++)
      tick();
    ticks += TICKS;
  }
  return unused;
}

KEEP static void *doze(void *pipe_ends) {
  char byte;
  CHECK(read(*(int *)pipe_ends, &byte, 1) == 1);
  return NULL;
}

KEEP static void on_timer(int number) {
  (void)number;
  tick();
  ticks++;
}

SCENARIO(alone) {
  rewrite();
}

// Prints how often `tick` ran.
SCENARIO(busy_threads) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  pthread_t dozer, spinners[SPINNERS];
  CHECK(pthread_create(&dozer, NULL, doze, ends) == 0);
  for (int i = 0; i < SPINNERS; i++)
    CHECK(pthread_create(&spinners[i], NULL, spin, NULL) == 0);
  signal(SIGALRM, on_timer);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  rewrite();
  signal(SIGALRM, SIG_IGN);
  CHECK(write(ends[1], "", 1) == 1);
  pthread_join(dozer, NULL);
  for (int i = 0; i < SPINNERS; i++)
    pthread_join(spinners[i], NULL);
  fprintf(stderr, "ticks %ld\n", ticks);
}

KEEP static void on_request(int number) {
  (void)number;
  rewrite();
}

SCENARIO(in_handler) {
  signal(SIGUSR1, on_request);
  raise(SIGUSR1);
}

static ucontext_t outside, inside;

KEEP static void pause_coroutine(void) {
  CHECK(swapcontext(&inside, &outside) == 0);
  tick();
}

KEEP static void coroutine(void) {
  pause_coroutine();
  tick();
}

SCENARIO(parked_coroutine) {
  static char stack[64 * 1024];
  CHECK(getcontext(&inside) == 0);
  inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inside.uc_link = &outside;
  makecontext(&inside, coroutine, 0);
  CHECK(swapcontext(&outside, &inside) == 0);
  rewrite();
  CHECK(swapcontext(&outside, &inside) == 0);
}

// Patches one of its own functions while other threads run the code around it.
KEEP static int answer(void) {
  int value;
  __asm__ volatile("patched: mov $1, %0" : "=a"(value));
  return value;
}

SCENARIO(live_patch) {
  extern uint8_t patched[];
  pthread_t spinners[SPINNERS];
  for (int i = 0; i < SPINNERS; i++)
    CHECK(pthread_create(&spinners[i], NULL, spin, NULL) == 0);
  while (ticks == 0)
    CHECK(answer() == 1);
  void *page = (void *)((uintptr_t)(patched + 1) & -(uintptr_t)PAGE);
  CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
  ((volatile uint8_t *)patched)[1] = 2;
  CHECK(answer() == 2);
  is_done = true;
  for (int i = 0; i < SPINNERS; i++)
    pthread_join(spinners[i], NULL);
  fprintf(stderr, "ticks %ld\n", ticks);
}
