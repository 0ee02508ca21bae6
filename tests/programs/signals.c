// Handlers, masks and interrupted system calls.
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t handled;
static int channel[2];

KEEP static void note(int number) {
  (void)number;
  handled++;
  tick();
}

static void handle(int number, void (*handler)(int), int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  CHECK(sigaction(number, &action, NULL) == 0);
}

static sigset_t change_mask(int how, int number) {
  sigset_t set, before;
  sigemptyset(&set);
  sigaddset(&set, number);
  CHECK(sigprocmask(how, &set, &before) == 0);
  return before;
}

static bool is_blocked(int number) {
  sigset_t mask;
  CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
  return sigismember(&mask, number);
}

static void set_timer(long first_us, long interval_us) {
  struct itimerval timer = {{0, interval_us}, {0, first_us}};
  CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

SCENARIO(actions) {
  struct sigaction seen;
  handle(SIGUSR1, note, SA_RESETHAND | SA_RESTART);
  CHECK(sigaction(SIGUSR1, NULL, &seen) == 0 && seen.sa_handler == note);
  CHECK((seen.sa_flags & (SA_RESTART | SA_SIGINFO | SA_ONSTACK)) == SA_RESTART);
  raise(SIGUSR1);
  CHECK(handled == 1 && sigaction(SIGUSR1, NULL, &seen) == 0 && seen.sa_handler == SIG_DFL);
  CHECK(sigaction(SIGSEGV, NULL, &seen) == 0 && seen.sa_handler == SIG_DFL);
  CHECK(sigaction(SIGKILL, &seen, NULL) == -1 && errno == EINVAL);
  handle(SIGUSR1, SIG_IGN, 0);
  raise(SIGUSR1);
  CHECK(handled == 1);
}

SCENARIO(masks) {
  sigset_t pending;
  handle(SIGUSR1, note, 0);
  change_mask(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  raise(SIGUSR1);
  CHECK(handled == 0 && sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1));
  change_mask(SIG_UNBLOCK, SIGUSR1);
  CHECK(handled == 1 && !is_blocked(SIGUSR1));
}

KEEP static void take_value(int number, siginfo_t *info, void *context) {
  CHECK(number == SIGRTMIN && context && info->si_code == SI_QUEUE && info->si_pid == getpid());
  CHECK(info->si_value.sival_int == handled++);
}

SCENARIO(queue) {
  struct sigaction action = {.sa_sigaction = take_value, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(SIGRTMIN, &action, NULL) == 0);
  change_mask(SIG_BLOCK, SIGRTMIN);
  for (int i = 0; i < 50; i++)
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i}) == 0);
  change_mask(SIG_UNBLOCK, SIGRTMIN);
  CHECK(handled == 50);
}

KEEP static void nest(int number) {
  CHECK(!is_blocked(number));
  if (++handled < 10)
    raise(number);
  CHECK(handled == 10);
  tick();
}

SCENARIO(nesting) {
  handle(SIGUSR1, nest, SA_NODEFER);
  raise(SIGUSR1);
}

KEEP static void change_rounding(int number) {
  CHECK(is_blocked(number) && fegetround() == FE_TONEAREST);
  fesetround(FE_DOWNWARD);
}

SCENARIO(rounding) {
  handle(SIGUSR1, change_rounding, 0);
  fesetround(FE_UPWARD);
  raise(SIGUSR1);
  CHECK(fegetround() == FE_UPWARD);
}

KEEP static void feed_on_third(int number) {
  (void)number;
  if (++handled == 3)
    CHECK(write(channel[1], "x", 1) == 1);
}

SCENARIO(restart) {
  char byte;
  CHECK(pipe(channel) == 0);
  handle(SIGALRM, feed_on_third, SA_RESTART);
  set_timer(2000, 2000);
  CHECK(read(channel[0], &byte, 1) == 1);
  handle(SIGALRM, note, 0);
  CHECK(read(channel[0], &byte, 1) == -1 && errno == EINTR);
  set_timer(0, 0);
}

// The signal comes at every distance from the read. Were it held back, the read would never end.
SCENARIO(just_before_blocking) {
  char byte;
  CHECK(pipe(channel) == 0);
  handle(SIGALRM, feed_on_third, SA_RESTART);
  for (int i = 0; i < 3000; i++) {
    handled = 2;
    set_timer(1 + i % 20, 0);
    tick_times(i * 7 % 5000);
    CHECK(read(channel[0], &byte, 1) == 1);
  }
}

SCENARIO(waits) {
  struct epoll_event event;
  int poller = epoll_create1(0);
  handle(SIGUSR1, note, SA_RESTART);
  sigset_t open = change_mask(SIG_BLOCK, SIGUSR1);
  raise(SIGUSR1);
  CHECK(sigsuspend(&open) == -1 && errno == EINTR && handled == 1 && is_blocked(SIGUSR1));
  raise(SIGUSR1);
  CHECK(ppoll(NULL, 0, NULL, &open) == -1 && errno == EINTR && handled == 2);
  raise(SIGUSR1);
  CHECK(pselect(0, NULL, NULL, NULL, NULL, &open) == -1 && errno == EINTR && handled == 3);
  raise(SIGUSR1);
  CHECK(epoll_pwait(poller, &event, 1, -1, &open) == -1 && errno == EINTR && handled == 4);
  raise(SIGUSR1);
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGUSR1);
  CHECK(sigwaitinfo(&wanted, NULL) == SIGUSR1 && handled == 4 && is_blocked(SIGUSR1));
}

KEEP static void expect_open_mask(int number) {
  CHECK(is_blocked(number) && !is_blocked(SIGUSR2));
}

// Some systems forbid io_uring.
SCENARIO(ring_wait) {
  long ring = syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
  if (ring < 0)
    return;
  handle(SIGUSR1, expect_open_mask, 0);
  sigset_t open = change_mask(SIG_BLOCK, SIGUSR1);
  change_mask(SIG_BLOCK, SIGUSR2);
  raise(SIGUSR1);
  CHECK(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, &open, sizeof(long)) < 0);
  CHECK(errno == EINTR && is_blocked(SIGUSR2));
}

// Loops with the carry flag and a word of the red zone live, through each kind of transfer.
KEEP static void hold_state(void) {
  long carries;
  __asm__ volatile("  lea -256(%%rsp), %%rsp\n"
                   "  movq $42, -128(%%rsp)\n"
                   "  lea 3f(%%rip), %%rdx\n"
                   "  mov $10000, %%ecx\n"
                   "  xor %%eax, %%eax\n"
                   "1:stc\n"
                   "  call tick\n"
                   "  jnc 2f\n"
                   "  jmp *%%rdx\n"
                   "2:ud2\n"
                   "3:adc $0, %%rax\n"
                   "  cmpq $42, -128(%%rsp)\n"
                   "  jne 2b\n"
                   "  loop 1b\n"
                   "  lea 256(%%rsp), %%rsp"
                   : "=a"(carries)
                   :
                   : "rcx", "rdx", "cc", "memory");
  CHECK(carries == 10000);
}

// Prints how often it called hold_state, and how many signals came.
SCENARIO(storm) {
  long rounds = 0;
  handle(SIGALRM, note, SA_RESTART);
  set_timer(200, 200);
  for (; handled < 2000; rounds++)
    hold_state();
  change_mask(SIG_BLOCK, SIGALRM);
  printf("%ld %d\n", rounds, handled);
}

KEEP static void leave(int number) {
  (void)number;
  _exit(0);
}

SCENARIO(endless_loop) {
  handle(SIGALRM, leave, 0);
  set_timer(20000, 0);
  __asm__ volatile("jmp .");
}

SCENARIO(job_control) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    handle(SIGCONT, note, 0);
    raise(SIGSTOP);
    _exit(handled == 1 ? 0 : 1);
  }
  CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  CHECK(WSTOPSIG(status) == SIGSTOP && kill(child, SIGCONT) == 0 && wait_status(child) == 0);
}

static volatile char dispatch_selector;

KEEP static void on_diverted_call(int number, siginfo_t *info, void *context) {
  dispatch_selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  CHECK(number == SIGSYS && info->si_syscall == SYS_getppid && registers[REG_RAX] == SYS_getppid);
  CHECK(info->si_call_addr == (void *)registers[REG_RIP]);
  registers[REG_RAX] = 42;
}

// Kernels before 5.11 lack it.
SCENARIO(user_dispatch) {
  struct sigaction action = {.sa_sigaction = on_diverted_call, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(SIGSYS, &action, NULL) == 0);
  if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &dispatch_selector) != 0)
    return;
  dispatch_selector = SYSCALL_DISPATCH_FILTER_BLOCK;
  CHECK(syscall(SYS_getppid) == 42);
  CHECK(syscall(SYS_getpid) == getpid());
}

void increment_forever(long *counter);
__asm__(".pushsection .text\n"
        ".type increment_forever, @function\n"
        "increment_forever:\n"
        "  .rept 64\n"
        "  incq (%rdi)\n"
        "  .endr\n"
        "  jmp increment_forever\n"
        ".size increment_forever, . - increment_forever\n"
        ".popsection");

// The file `increments` says how far it got.
SCENARIO(killed_in_loop) {
  int file = open("increments", O_RDWR | O_CREAT | O_TRUNC, 0600);
  CHECK(ftruncate(file, sizeof(long)) == 0);
  long *counter = mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
  CHECK(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000000}, NULL) == 0);
  increment_forever(counter);
}

KEEP static void print_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  CHECK(dprintf(STDOUT_FILENO, "%d %d\n", number, info->si_code) > 0);
}

static sigset_t block_all(void) {
  sigset_t all, before;
  sigfillset(&all);
  CHECK(sigprocmask(SIG_BLOCK, &all, &before) == 0);
  return before;
}

// Prints the order of their handlers. SIGCONT would discard the signals that stop a process.
SCENARIO(all_at_once) {
  struct sigaction action = {.sa_sigaction = print_signal, .sa_flags = SA_SIGINFO};
  sigset_t open = block_all();
  for (int number = 1; number <= SIGRTMAX; number++)
    if (number != SIGCONT && sigaction(number, &action, NULL) == 0)
      CHECK((number % 2 ? raise(number) : kill(getpid(), number)) == 0);
  CHECK(sigprocmask(SIG_SETMASK, &open, NULL) == 0);
}

static void *expect_pending(void *is_expected) {
  sigset_t pending;
  CHECK(sigpending(&pending) == 0);
  CHECK(sigismember(&pending, SIGSEGV) == !!is_expected);
  CHECK(sigismember(&pending, SIGBUS) == !!is_expected);
  return NULL;
}

SCENARIO(sent_faults) {
  pthread_t thread;
  block_all();
  CHECK(kill(getpid(), SIGSEGV) == 0 && kill(getpid(), SIGBUS) == 0);
  pid_t child = fork();
  if (child == 0)
    _exit(expect_pending(NULL) != NULL);
  CHECK(wait_status(child) == 0 && pthread_create(&thread, NULL, expect_pending, &thread) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
}

// Prints the flags that the kernel keeps.
SCENARIO(unknown_flags) {
  struct sigaction seen;
  handle(SIGUSR1, note, ~0);
  CHECK(sigaction(SIGUSR1, NULL, &seen) == 0);
  printf("%x\n", seen.sa_flags);
}

SCENARIO(seccomp_trap) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  struct sigaction action = {.sa_sigaction = on_diverted_call, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0 && syscall(SYS_getppid) == 42);
}

// Rust's library probes for statx with a null path, on whichever thread needs it first.
SCENARIO(bad_address_while_blocked) {
  block_all();
  CHECK(syscall(SYS_statx, 0, 1, 0, 0, NULL) == -1 && errno == EFAULT);
  CHECK(syscall(SYS_rt_sigaction, SIGUSR1, 1, NULL, sizeof(long)) == -1 && errno == EFAULT);
  CHECK(is_blocked(SIGSEGV));
}
