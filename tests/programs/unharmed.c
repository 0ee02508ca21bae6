// Does what a sampler could disturb, and fails if it notices anything.
#include "scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

enum { BLOCK_SIZE = 1 << 20, ROUNDS = 100, SMALL_STACK_SIZE = 1024 };

KEEP static void spin(int rounds) {
  for (volatile int i = 0; i < rounds; i++)
    continue;
}

static void spin_for_ticks(void) {
  for (clock_t end = clock() + CLOCKS_PER_SEC / 30; clock() < end;)
    spin(100000);
}

static void *drain(void *fd) {
  static char block[BLOCK_SIZE];
  while (read(*(int *)fd, block, sizeof block) > 0)
    continue;
  return NULL;
}

SCENARIO(system_calls) {
  static char block[BLOCK_SIZE];
  int ends[2], poller = epoll_create1(0);
  pthread_t reader;
  CHECK(pipe(ends) == 0 && pthread_create(&reader, NULL, drain, &ends[0]) == 0);
  sigset_t all, none;
  sigfillset(&all);
  sigemptyset(&none);
  CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
  for (int i = 0; i < ROUNDS; i++) {
    spin(500000);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, &none) == 0);
    CHECK(write(ends[1], block, sizeof block) == sizeof block);
    CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
  }
}

static volatile sig_atomic_t caught[NSIG];

static void count_signal(int number) {
  caught[number]++;
}

static bool is_catchable(int number) {
  return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

SCENARIO(every_signal) {
  sigset_t all, now;
  sigfillset(&all);
  CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
  for (int number = 1; number < NSIG; number++) {
    if (!is_catchable(number))
      continue;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, number));
    CHECK(raise(number) == 0 && sigtimedwait(&all, NULL, &(struct timespec){0}) == number);
  }
  CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action = {.sa_handler = count_signal, .sa_mask = all}, before;
    if (!is_catchable(number))
      continue;
    CHECK(sigaction(number, &action, &before) == 0);
    CHECK(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
    CHECK(sigaction(number, NULL, &before) == 0 && sigismember(&before.sa_mask, SIGURG));
    CHECK(raise(number) == 0);
  }
  spin_for_ticks();
  for (int number = 1; number < NSIG; number++)
    CHECK(caught[number] == is_catchable(number));
}

SCENARIO(own_urgent_signal) {
  sigset_t only, none;
  sigemptyset(&none);
  sigemptyset(&only);
  sigaddset(&only, SIGURG);
  siginfo_t sent;
  CHECK(sigprocmask(SIG_BLOCK, &only, NULL) == 0);
  CHECK(sigqueue(getpid(), SIGURG, (union sigval){.sival_int = ROUNDS}) == 0);
  CHECK(sigwaitinfo(&only, &sent) == SIGURG && sent.si_value.sival_int == ROUNDS);
  CHECK(sigprocmask(SIG_SETMASK, &only, NULL) == 0 && signal(SIGURG, count_signal) == SIG_DFL);
  pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): as Python does
  if (child == 0)
    _exit(signal(SIGURG, SIG_DFL) != count_signal); // NOLINT(clang-analyzer-unix.Vfork)
  CHECK(wait_status(child) == 0 && raise(SIGURG) == 0 && !caught[SIGURG]);
  CHECK(sigsuspend(&none) < 0 && caught[SIGURG] == 1);
  spin_for_ticks();
  CHECK(sigtimedwait(&only, NULL, &(struct timespec){0}) < 0);
}

static char alternate[BLOCK_SIZE];

static void spin_in_deep_handler(int number) {
  volatile char locals[2 * SMALL_STACK_SIZE];
  locals[0] = (char)number;
  caught[number] = (uintptr_t)locals - (uintptr_t)alternate < sizeof alternate;
  spin(20000000);
}

// The first has no room for a signal, and the second none for a signal within a handler.
SCENARIO(small_alternate_stacks) {
  stack_t tiny = {alternate, .ss_size = 2048}, usual = {alternate + 8192, .ss_size = 8192}, before;
  struct sigaction action = {.sa_handler = spin_in_deep_handler, .sa_flags = SA_ONSTACK};
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
  CHECK(sigaltstack(NULL, &before) == 0 && before.ss_flags == SS_DISABLE);
  bool has_tiny = sigaltstack(&tiny, NULL) == 0; // A strict kernel refuses it.
  spin_for_ticks();
  CHECK(sigaltstack(&usual, &before) == 0 && (!has_tiny || before.ss_size == tiny.ss_size));
  CHECK(raise(SIGUSR1) == 0 && caught[SIGUSR1]);
  for (size_t i = 0; i < 8192; i++)
    CHECK(!alternate[i]);
}

SCENARIO(little_address_space) {
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20}) == 0);
  CHECK(mmap(NULL, BLOCK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
  spin_for_ticks();
}

static void spin_long(void) {
  spin(50000000);
}

// A signal's frame would not fit.
SCENARIO(small_stack) {
  static char below[BLOCK_SIZE];
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){below + sizeof below - SMALL_STACK_SIZE, .ss_size = SMALL_STACK_SIZE};
  there.uc_link = &here;
  makecontext(&there, spin_long, 0);
  CHECK(swapcontext(&here, &there) == 0);
  for (size_t i = 0; i < sizeof below - SMALL_STACK_SIZE; i++)
    CHECK(!below[i]);
}

SCENARIO(guard_page_in_stack) {
  enum { PAGE = 4096 };
  _Alignas(PAGE) char guard[PAGE];
  CHECK(mprotect(guard, PAGE, PROT_NONE) == 0);
  spin_for_ticks();
  CHECK(mprotect(guard, PAGE, PROT_READ | PROT_WRITE) == 0);
}

static void *sleep_briefly(void *unused) {
  usleep(100000);
  return unused;
}

SCENARIO(many_sleepers) {
  pthread_t threads[ROUNDS];
  for (int i = 0; i < ROUNDS; i++)
    CHECK(pthread_create(&threads[i], NULL, sleep_briefly, NULL) == 0);
  for (int i = 0; i < ROUNDS; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
}

SCENARIO(stopped_recorder) {
  CHECK(kill(getppid(), SIGSTOP) == 0);
  for (int i = 0; i < 4; i++)
    spin_for_ticks();
  CHECK(kill(getppid(), SIGCONT) == 0);
}

SCENARIO(sandbox) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  spin_long();
}
