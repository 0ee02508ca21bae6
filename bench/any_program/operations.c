// operations NAME COUNT: repeats one thing that a translator must step in for.
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, STACK_BYTES = 1 << 16 };

static volatile sig_atomic_t signals_seen;

static void require(bool condition, const char *what) {
  if (!condition)
    err(1, "%s", what);
}

static void *do_nothing(void *argument) {
  return argument;
}

static void start_threads(int count) {
  for (int i = 0; i < count; i++) {
    pthread_t thread;
    require(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL),
            "thread");
  }
}

// Every other child runs a new program.
static void start_processes(int count) {
  for (int i = 0; i < count; i++) {
    pid_t child = fork();
    if (child == 0)
      _exit(i % 2 ? execlp("true", "true", NULL) : 0);
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "process");
  }
}

static void note_signal(int number) {
  (void)number;
  signals_seen++;
}

static void raise_signals(int count) {
  signal(SIGUSR1, note_signal);
  for (int i = 0; i < count; i++)
    kill(getpid(), SIGUSR1);
  require(signals_seen == count, "signal");
}

__attribute__((noinline)) static long fib(long n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static double time_after_calls_s(void) {
  static volatile long depth = 8, result;
  result = fib(depth);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_times(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

// Without the slowest twentieth, in which the core may have gone to another process.
static double trimmed_mean(double *times, int count) {
  qsort(times, count, sizeof *times, compare_times);
  int kept = count - count / 20;
  double sum = 0;
  for (int i = 0; i < kept; i++)
    sum += times[i];
  return sum / kept;
}

// Prints the seconds that a signal takes from call-heavy code. The timer sets the pace of this run,
// so its whole time would say nothing: only the three short rounds around each signal are timed.
static void interrupt_calls(int count) {
  enum { DELAY_US = 100 };
  double *times_s = calloc(count, sizeof *times_s);
  require(times_s, "calloc");
  for (int i = 0; i < count; i++) {
    double start_s = time_after_calls_s();
    times_s[i] = time_after_calls_s() - start_s;
  }
  double round_s = trimmed_mean(times_s, count);

  signal(SIGALRM, note_signal);
  for (int done = 0; done < count;) {
    signals_seen = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = DELAY_US}, NULL);
    double before_s = 0;
    double last_s = 0;
    double now_s = 0;
    while (!signals_seen) {
      before_s = last_s;
      last_s = now_s;
      now_s = time_after_calls_s();
    }
    if (before_s > 0) // Otherwise the signal came before the calls were under way.
      times_s[done++] = time_after_calls_s() - before_s - 3 * round_s;
  }
  printf("%.9f\n", trimmed_mean(times_s, count));
  free(times_s);
}

static void call_kernel(int count) {
  for (int i = 0; i < count; i++)
    getppid();
}

static void read_clock(int count) {
  for (int i = 0; i < count; i++)
    clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
}

static ucontext_t main_context, other_context;

static void switch_back(void) {
  for (;;)
    swapcontext(&other_context, &main_context);
}

static void switch_stacks(int count) {
  static char stack[STACK_BYTES];
  getcontext(&other_context);
  other_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&other_context, switch_back, 0);
  for (int i = 0; i < count; i += 2)
    swapcontext(&main_context, &other_context);
}

static uint8_t *map_pages(size_t count, int protection) {
  uint8_t *pages = mmap(NULL, count * PAGE_BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "mmap");
  return pages;
}

static void write_function(uint8_t *code, int32_t result) {
  enum { MOVE_TO_EAX = 0xb8, RETURN = 0xc3 };
  code[0] = MOVE_TO_EAX;
  memcpy(code + 1, &result, sizeof result);
  code[1 + sizeof result] = RETURN;
}

static void call_function(uint8_t *code, int32_t result) {
  if (((int32_t(*)(void))code)() != result)
    errx(1, "stale code ran");
}

static void rewrite_in_place(int count) {
  uint8_t *code = map_pages(1, PROT_READ | PROT_WRITE | PROT_EXEC);
  for (int i = 0; i < count; i++) {
    write_function(code, i);
    call_function(code, i);
  }
}

static void write_and_call(uint8_t *page, int32_t result) {
  require(!mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE), "mprotect");
  write_function(page, result);
  require(!mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC), "mprotect");
  call_function(page, result);
}

static void rewrite_protected(int count) {
  uint8_t *page = map_pages(1, PROT_NONE);
  for (int i = 0; i < count; i++)
    write_and_call(page, i);
}

static void generate_at_new_addresses(int count) {
  uint8_t *page = map_pages(count + 1, PROT_NONE);
  for (int i = 0; i < count; i++, page += PAGE_BYTES) {
    write_and_call(page, i);
    munmap(page, PAGE_BYTES);
  }
}

static const struct {
  const char *name;
  void (*repeat)(int count);
} OPERATIONS[] = {
    {"thread", start_threads},        {"process", start_processes},
    {"raise", raise_signals},         {"timer", interrupt_calls},
    {"system-call", call_kernel},     {"clock", read_clock},
    {"switch", switch_stacks},        {"rewrite", rewrite_in_place},
    {"reprotect", rewrite_protected}, {"generate", generate_at_new_addresses},
};

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 3 && i < sizeof OPERATIONS / sizeof *OPERATIONS; i++) {
    if (strcmp(argv[1], OPERATIONS[i].name) == 0) {
      OPERATIONS[i].repeat((int)strtol(argv[2], NULL, 10));
      return 0;
    }
  }
  errx(2, "usage: operations NAME COUNT");
}
