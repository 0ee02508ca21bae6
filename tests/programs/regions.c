// Regions, with `tick` as the work: the tests know how often it runs in each.
#include "../../include/quern.h"
#include "scenario.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

KEEP static void ticks(int count) {
  while (count--)
    tick();
}

static void in_thread(void *(*run)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

KEEP static void *ten_ticks(void *unused) {
  ticks(10);
  return unused;
}

// 1 here, 10 in a thread, 100 in a child and 1,000 in another program.
KEEP static void spawner(void) {
  tick();
  in_thread(ten_ticks);
  pid_t child = fork();
  if (child == 0) {
    ticks(100);
    execl(own_path, own_path, "thousand_ticks", NULL);
  }
  CHECK(wait_status(child) == 0);
}

SCENARIO(thousand_ticks) {
  ticks(1000);
}

SCENARIO(spawning) {
  quern_start();
  spawner();
  quern_stop();
  ticks(10000);
  in_thread(ten_ticks);
}

static jmp_buf way_out;

KEEP static void chosen(int depth, bool jumps) {
  tick();
  if (depth)
    chosen(depth - 1, jumps);
  else if (jumps)
    longjmp(way_out, 1);
  tick();
}

KEEP static void *chosen_in_thread(void *unused) {
  ticks(1000);
  chosen(0, false);
  ticks(1000);
  return unused;
}

static void on_signal(int number) {
  (void)number;
  chosen(0, false);
}

// `chosen` is called 3 + 2 + 1 + 1 + 1 times, and ticks 6 + 2 + 2 + 2 + 2 times.
SCENARIO(ways_out) {
  void (*volatile pointer)(int, bool) = chosen;
  ticks(1000);
  chosen(2, false);
  ticks(1000);
  if (!setjmp(way_out))
    chosen(1, true);
  ticks(1000);
  pointer(0, false);
  in_thread(chosen_in_thread);
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  ticks(1000);
}

static ucontext_t outer, inner;

KEEP static void coroutine(void) {
  tick();
  swapcontext(&inner, &outer);
  tick();
}

SCENARIO(switched_out) {
  static char stack[1 << 16];
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  for (int i = 0; i < 2; i++) {
    swapcontext(&outer, &inner);
    ticks(1000);
  }
}

SCENARIO(dumps) {
  in_thread(ten_ticks);
  ticks(1000);
  quern_zero();
  ticks(1);
  quern_dump("first");
  in_thread(ten_ticks);
  quern_dump(NULL);
  ticks(100);
}

static atomic_bool is_done;
static atomic_long tick_count;

KEEP static void *spin(void *unused) {
  for (; !is_done; tick_count++)
    tick();
  return unused;
}

// As the threads of a pool often do.
static pthread_t spin_with_signals_blocked(void) {
  pthread_t thread;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  CHECK(pthread_create(&thread, NULL, spin, NULL) == 0);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return thread;
}

SCENARIO(dumps_beside_threads) {
  pthread_t threads[2] = {spin_with_signals_blocked()};
  CHECK(pthread_create(&threads[1], NULL, spin, NULL) == 0);
  for (int i = 0; i < 20; i++) {
    usleep(100);
    quern_dump("again");
  }
  is_done = true;
  for (int i = 0; i < 2; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
  printf("%ld\n", tick_count);
}

static pthread_barrier_t barrier;

KEEP static void *work_in_rounds(void *unused) {
  for (int count = 1; count <= 100; count *= 10) {
    pthread_barrier_wait(&barrier);
    ticks(count);
    pthread_barrier_wait(&barrier);
  }
  return unused;
}

SCENARIO(pool) {
  pthread_t thread;
  pthread_barrier_init(&barrier, NULL, 2);
  CHECK(pthread_create(&thread, NULL, work_in_rounds, NULL) == 0);
  for (int round = 0; round < 3; round++) {
    if (round == 1)
      quern_start_all();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    quern_stop_all();
  }
  CHECK(pthread_join(thread, NULL) == 0);
}

// Says its process id. Then for each number that it reads, ticks that often and says it again.
// A wait that was interrupted would fail.
SCENARIO(obedient) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  char line[32];
  do {
    printf("%d\n", getpid());
    CHECK(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1) == 1);
  } while (fgets(line, sizeof line, stdin) && (ticks((int)strtol(line, NULL, 10)), true));
}

static void finish(int number) {
  is_done = number;
}

static void answer(int number) {
  ticks(number);
  CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
}

// Says its process id, spins in two threads until SIGTERM, and says how often they ticked.
SCENARIO(busy) {
  signal(SIGUSR1, answer);
  signal(SIGTERM, finish);
  pthread_t thread = spin_with_signals_blocked();
  printf("%d\n", getpid());
  fflush(stdout);
  spin(NULL);
  CHECK(pthread_join(thread, NULL) == 0);
  printf("%ld\n", tick_count);
}

KEEP static void ask_often(void) {
  for (int i = 0; i < 7; i++)
    getppid();
}

KEEP static void doze(void) {
  CHECK(nanosleep(&(struct timespec){.tv_nsec = 20L * 1000 * 1000}, NULL) == 0);
}

static inline __attribute__((always_inline)) void melted(void) {
  doze();
  tick();
}

SCENARIO(system_calls) {
  ask_often();
  melted();
}
