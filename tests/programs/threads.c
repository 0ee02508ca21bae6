// Threads that use more of the kernel than pthread_create does.
#include "scenario.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static atomic_int turn;

static pthread_t spawn(void *(*function)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, function, argument) == 0);
  return thread;
}

static void *result_of(pthread_t thread) {
  void *result;
  CHECK(pthread_join(thread, &result) == 0);
  return result;
}

static void *take_turns(void *first) {
  for (int mine = first ? 0 : 1; mine < 200; mine += 2) {
    while (turn != mine)
      __builtin_ia32_pause();
    tick();
    turn++;
  }
  return NULL;
}

SCENARIO(spin) {
  pthread_t other = spawn(take_turns, NULL);
  take_turns(&turn);
  result_of(other);
}

KEEP static void clean_up(void *unused) {
  (void)unused;
  tick();
}

static void *wait_for_cancel(void *spinning) {
  pthread_cleanup_push(clean_up, NULL);
  if (spinning) // NOLINTNEXTLINE(cert-pos47-c): this is what is tested
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  turn = 1;
  while (turn)
    if (!spinning)
      pause();
  pthread_cleanup_pop(0);
  return NULL;
}

SCENARIO(cancel) {
  for (int i = 0; i < 20; i++) {
    turn = 0;
    pthread_t thread = spawn(wait_for_cancel, i % 2 ? &turn : NULL);
    while (!turn)
      sched_yield();
    CHECK(pthread_cancel(thread) == 0 && result_of(thread) == PTHREAD_CANCELED);
  }
}

static _Thread_local volatile sig_atomic_t signalled;

static void note(int number) {
  signalled = number;
}

static void *spin_until_signalled(void *unused) {
  while (!signalled)
    __builtin_ia32_pause();
  tick();
  return unused;
}

SCENARIO(directed_signal) {
  signal(SIGUSR1, note);
  for (int i = 0; i < 50; i++) {
    pthread_t thread = spawn(spin_until_signalled, NULL);
    CHECK(pthread_kill(thread, SIGUSR1) == 0 && !result_of(thread) && !signalled);
  }
}

static void *die_holding(void *mutex) {
  CHECK(pthread_mutex_lock(mutex) == 0);
  turn = 1;
  return NULL;
}

SCENARIO(robust) {
  static pthread_mutex_t mutex;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &attributes);
  spawn(die_holding, &mutex);
  while (!turn)
    sched_yield();
  CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}

static void *outlive(void *first_thread) {
  result_of(*(pthread_t *)first_thread);
  tick_times(100);
  return NULL;
}

SCENARIO(first_thread_leaves) {
  static pthread_t first;
  first = pthread_self();
  spawn(outlive, &first);
  pthread_exit(NULL);
}

// The C library reads the processor's number from the thread's rseq area, where there is one.
static void *visit_each_processor(void *unused) {
  cpu_set_t allowed, one;
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  for (int processor = 0; processor < CPU_SETSIZE; processor++) {
    CPU_ZERO(&one);
    CPU_SET(processor, &one);
    if (CPU_ISSET(processor, &allowed))
      CHECK(sched_setaffinity(0, sizeof one, &one) == 0 && sched_getcpu() == processor);
  }
  return unused;
}

SCENARIO(processor_number) {
  result_of(spawn(visit_each_processor, NULL));
  visit_each_processor(NULL);
}

static void *use_gs(void *unused) {
  long words[2] = {0, gettid()}, base, seen;
  CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, words) == 0);
  for (int i = 0; i < 1000; i++) {
    tick();
    __asm__ volatile("mov %%gs:8, %0; incq %%gs:0" : "=r"(seen) : : "memory", "cc");
    CHECK(seen == gettid());
  }
  CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == (long)words);
  CHECK(words[0] == 1000);
  return unused;
}

SCENARIO(own_gs) {
  pthread_t other = spawn(use_gs, NULL);
  use_gs(NULL);
  result_of(other);
}

static int tick_bare(void *unused) {
  (void)unused;
  tick_times(1000);
  return 0;
}

// No thread-local storage is set up; the kernel clears the id when the thread ends.
SCENARIO(bare_clone) {
  static _Alignas(16) char stack[1 << 14];
  static atomic_int id;
  int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
              CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  for (int i = 0; i < 20; i++) {
    CHECK(clone(tick_bare, stack + sizeof stack, flags, NULL, &id, NULL, &id) > 0);
    for (int seen; (seen = id);)
      syscall(SYS_futex, &id, FUTEX_WAIT, seen, NULL);
  }
}

KEEP static void descend(int depth) { // NOLINT(misc-no-recursion)
  if (depth)
    descend(depth - 1);
  else
    tick();
  __asm__ volatile("");
}

static void *descend_forever(void *rounds) {
  for (turn++;; ++*(atomic_long *)rounds)
    descend(10);
  return NULL;
}

// The file `rounds` says how many were finished when the threads were killed.
SCENARIO(exit_in_mid_call) {
  enum { THREADS = 8 };
  int file = open("rounds", O_RDWR | O_CREAT | O_TRUNC, 0600);
  CHECK(ftruncate(file, sizeof(atomic_long)) == 0);
  void *rounds = mmap(NULL, sizeof(atomic_long), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  for (int i = 0; i < THREADS; i++)
    spawn(descend_forever, rounds);
  while (turn < THREADS)
    sched_yield();
}

// Three instructions.
void ask_kernel(void);
__asm__(".pushsection .text\n"
        ".type ask_kernel, @function\n"
        "ask_kernel:\n"
        "  mov $110, %eax\n" // getppid
        "  syscall\n"
        "  ret\n"
        ".size ask_kernel, . - ask_kernel\n"
        ".popsection");

static void *keep_asking(void *unused) {
  while (!turn)
    ask_kernel();
  return unused;
}

// Rewriting code makes the translator flush, while signals put off the others' system calls.
SCENARIO(calls_signals_and_flushes) {
  enum { THREADS = 3, VERSIONS = 100000, MOV_EAX = 0xb8, RET = 0xc3 };
  pthread_t threads[THREADS];
  signal(SIGALRM, note);
  for (int i = 0; i < THREADS; i++)
    threads[i] = spawn(keep_asking, NULL);
  sigset_t all;
  sigfillset(&all);
  CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0 && ualarm(100, 100) == 0);
  unsigned char *code =
      mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int version = 0; version < VERSIONS; version++) {
    code[0] = MOV_EAX;
    memcpy(code + 1, &version, sizeof version);
    code[1 + sizeof version] = RET;
    CHECK(((int (*)(void))code)() == version);
  }
  turn = 1;
  for (int i = 0; i < THREADS; i++)
    result_of(threads[i]);
}
