// Programs to sample. Each prints what it measured by its own clocks, as "FUNCTION EVENT NS".
#include "scenario.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MS = 1000000, PAGE = 4096 };

static int64_t now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * INT64_C(1000) * MS + time.tv_nsec;
}

typedef struct {
  int64_t wall, cpu;
} Times;

static Times times_now(void) {
  return (Times){now(CLOCK_MONOTONIC), now(CLOCK_THREAD_CPUTIME_ID)};
}

static void add_since(Times *sum, Times start) {
  Times end = times_now();
  sum->wall += end.wall - start.wall;
  sum->cpu += end.cpu - start.cpu;
}

static void tell(const char *function, Times sum) {
  dprintf(STDOUT_FILENO, "%s cpu_ns %" PRId64 "\n%s off_cpu_ns %" PRId64 "\n", function, sum.cpu,
          function, sum.wall - sum.cpu);
}

#define TIMED_INTO(sum, call)                                                                      \
  do {                                                                                             \
    Times start = times_now();                                                                     \
    call;                                                                                          \
    add_since(&(sum), start);                                                                      \
  } while (0)

#define TIMED(function, ...)                                                                       \
  do {                                                                                             \
    Times sum = {0};                                                                               \
    TIMED_INTO(sum, function(__VA_ARGS__));                                                        \
    tell(#function, sum);                                                                          \
  } while (0)

#define NO_TAIL_CALL __asm__ volatile("" ::: "memory")

KEEP static void spin(int rounds) {
  for (volatile int i = 0; i < rounds; i++)
    continue;
}

KEEP static void burn(int milliseconds) {
  for (int64_t end = now(CLOCK_THREAD_CPUTIME_ID) + (int64_t)milliseconds * MS;
       now(CLOCK_THREAD_CPUTIME_ID) < end;)
    spin(100000);
}

#define BURNER(name)                                                                               \
  KEEP static void name(int milliseconds) {                                                        \
    burn(milliseconds);                                                                            \
    NO_TAIL_CALL;                                                                                  \
  }

BURNER(heavy)
BURNER(light)

KEEP static void nap(int milliseconds) {
  CHECK(usleep(milliseconds * 1000) == 0);
}

KEEP static void read_pipe(int fd) {
  char byte;
  CHECK(read(fd, &byte, 1) == 1);
}

KEEP static void await_child(pid_t child) {
  CHECK(wait_status(child) == 0);
}

KEEP static void await_thread(pthread_t thread) {
  CHECK(pthread_join(thread, NULL) == 0);
}

static pthread_t start(void *(*function)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, function, argument) == 0);
  return thread;
}

KEEP static void read_zeroes(int milliseconds) {
  static char block[1 << 20];
  int fd = open("/dev/zero", O_RDONLY);
  for (int64_t end = now(CLOCK_THREAD_CPUTIME_ID) + (int64_t)milliseconds * MS;
       now(CLOCK_THREAD_CPUTIME_ID) < end;)
    CHECK(read(fd, block, sizeof block) > 0);
  close(fd);
}

SCENARIO(each_state) {
  TIMED(heavy, 200);
  TIMED(nap, 100);
  TIMED(light, 70);
  TIMED(read_zeroes, 100);
  int ends[2];
  CHECK(pipe(ends) == 0);
  pid_t child = fork();
  if (!child) {
    poll(NULL, 0, 80);
    CHECK(write(ends[1], "x", 1) == 1);
    poll(NULL, 0, 60);
    _exit(0);
  }
  TIMED(read_pipe, ends[0]);
  TIMED(await_child, child);
}

// Unlike a burner, it has the cost as its own.
#define SPINNER(name)                                                                              \
  KEEP static void name(int rounds) {                                                              \
    for (volatile int i = 0; i < rounds; i++)                                                      \
      __asm__ volatile("# " #name);                                                                \
  }

SPINNER(large_share)
SPINNER(middling_share)
SPINNER(small_share)

// Their lengths vary, so that no sampler can keep step with them.
SCENARIO(shares) {
  for (unsigned seed = 1; now(CLOCK_THREAD_CPUTIME_ID) < INT64_C(400) * MS;) {
    large_share(rand_r(&seed) % 60000);
    middling_share(rand_r(&seed) % 30000);
    small_share(rand_r(&seed) % 10000);
  }
}

KEEP static void blink(void) {
  CHECK(usleep(100) == 0);
}

KEEP static void doze(void) {
  CHECK(usleep(700) == 0);
}

SCENARIO(brief_waits) {
  Times blinking = {0}, dozing = {0};
  for (int i = 0; i < 500; i++) {
    TIMED_INTO(blinking, blink());
    TIMED_INTO(dozing, doze());
  }
  tell("blink", blinking);
  tell("doze", dozing);
}

static void *crowd_member(void *sum) {
  TIMED_INTO(*(Times *)sum, heavy(80));
  return NULL;
}

SCENARIO(one_processor) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(sched_getcpu(), &only);
  CHECK(sched_setaffinity(0, sizeof only, &only) == 0);
  Times sums[3] = {0};
  pthread_t threads[] = {start(crowd_member, &sums[0]), start(crowd_member, &sums[1])};
  crowd_member(&sums[2]);
  await_thread(threads[0]);
  await_thread(threads[1]);
  tell("heavy", (Times){sums[0].wall + sums[1].wall + sums[2].wall,
                        sums[0].cpu + sums[1].cpu + sums[2].cpu});
}

static struct {
  long padding;
  struct {
    long count;
    pthread_mutex_t mutex;
  } shards[3];
} table;

static pthread_rwlock_t settings_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t news_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
static bool has_news;

BURNER(work_while_holding)
BURNER(work_without_lock)

KEEP static void sleep_while_holding(void) {
  CHECK(usleep(60000) == 0);
}

KEEP static void want_mutex(void) {
  CHECK(pthread_mutex_lock(&table.shards[2].mutex) == 0);
  pthread_mutex_unlock(&table.shards[2].mutex);
}

KEEP static void want_to_read(void) {
  CHECK(pthread_rwlock_rdlock(&settings_lock) == 0);
}

KEEP static void want_news(void) {
  pthread_mutex_lock(&news_mutex);
  while (!has_news)
    pthread_cond_wait(&news, &news_mutex);
  pthread_mutex_unlock(&news_mutex);
}

static void *wait_for_each(void *unused) {
  TIMED(want_mutex);
  TIMED(want_to_read);
  TIMED(want_news);
  return unused;
}

SCENARIO(locks) {
  pthread_mutex_lock(&table.shards[2].mutex);
  pthread_rwlock_wrlock(&settings_lock);
  pthread_t waiter = start(wait_for_each, NULL);
  work_while_holding(100);
  sleep_while_holding();
  pthread_mutex_unlock(&table.shards[2].mutex);
  work_without_lock(60);
  pthread_rwlock_unlock(&settings_lock);
  nap(60);
  pthread_mutex_lock(&news_mutex);
  has_news = true;
  pthread_cond_signal(&news);
  pthread_mutex_unlock(&news_mutex);
  await_thread(waiter);
}

SPINNER(inside_section)
SPINNER(outside_section)

static void *take_turns(void *unused) {
  while (now(CLOCK_THREAD_CPUTIME_ID) < INT64_C(60) * MS) {
    pthread_mutex_lock(&news_mutex);
    inside_section(3000);
    pthread_mutex_unlock(&news_mutex);
    outside_section(3000);
  }
  return unused;
}

SCENARIO(short_sections) {
  pthread_t threads[6];
  for (int i = 0; i < 6; i++)
    threads[i] = start(take_turns, NULL);
  for (int i = 0; i < 6; i++)
    await_thread(threads[i]);
}

KEEP static void large_frame(int rounds) {
  volatile char buffer[300000];
  buffer[0] = 0;
  spin(rounds);
  buffer[1] = buffer[0];
}

KEEP static void frequent_caller(void) {
  large_frame(90000);
  NO_TAIL_CALL;
}

KEEP static void rare_caller(void) {
  large_frame(10000);
  NO_TAIL_CALL;
}

KEEP static void descend(int depth) { // NOLINT(misc-no-recursion)
  if (depth) {
    descend(depth - 1);
  } else {
    burn(80);
    nap(30);
  }
  NO_TAIL_CALL;
}

SCENARIO(deep) {
  Times frequent = {0}, rare = {0};
  while (frequent.cpu < INT64_C(300) * MS) {
    TIMED_INTO(frequent, frequent_caller());
    TIMED_INTO(rare, rare_caller());
  }
  tell("frequent_caller", frequent);
  tell("rare_caller", rare);
  TIMED(descend, 20000);
}

KEEP static void handle_signal(int number) {
  burn(60);
  nap(number ? 40 : 0);
  NO_TAIL_CALL;
}

KEEP static void get_signal(void) {
  struct sigaction action = {.sa_handler = handle_signal};
  sigfillset(&action.sa_mask);
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

KEEP static void sleep_below_alloca(size_t size) {
  volatile char *room = alloca(size);
  room[0] = 0;
  nap(40);
  room[1] = 0;
}

KEEP static void read_clock_often(void) {
  for (int64_t end = now(CLOCK_MONOTONIC) + INT64_C(60) * MS; now(CLOCK_MONOTONIC) < end;)
    continue;
}

SCENARIO(odd_frames) {
  TIMED(get_signal);
  TIMED(sleep_below_alloca, 3000);
  TIMED(read_clock_often);
}

KEEP static void *brief_life(void *sum) {
  TIMED_INTO(*(Times *)sum, burn(1));
  return NULL;
}

SCENARIO(brief_lives) {
  Times sum = {0};
  for (int i = 0; i < 100; i++)
    await_thread(start(brief_life, &sum));
  dprintf(STDOUT_FILENO, "brief_life cpu_ns %" PRId64 "\n", sum.cpu);
}

SCENARIO(child) {
  TIMED(light, 20);
}

KEEP static void fleeting_task(void) {
  while (now(CLOCK_THREAD_CPUTIME_ID) < MS * 3 / 4)
    spin(10000);
}

static void *fleeting_life(void *sum) {
  TIMED_INTO(*(Times *)sum, fleeting_task());
  return NULL;
}

SCENARIO(fleeting_lives) {
  Times sum = {0};
  for (int i = 0; i < 250; i++)
    await_thread(start(fleeting_life, &sum));
  tell("fleeting_task", sum);
}

static void *work_and_exec(void *unused) {
  heavy(100);
  CHECK(execl(own_path, own_path, "child", NULL) == 0);
  return unused;
}

SCENARIO(exec_from_thread) {
  await_thread(start(work_and_exec, NULL));
}

SCENARIO(children) {
  char *command;
  CHECK(asprintf(&command, "%s child", own_path) > 0);
  for (int i = 0; i < 5; i++)
    CHECK(system(command) == 0); // NOLINT(cert-env33-c)
  free(command);
}

// Its map is written only once the code has run.
SCENARIO(generated) {
  static const unsigned char CODE[] = {0x55, 0x48, 0x89, 0xe5, // push %rbp; mov %rsp, %rbp
                                       0xff, 0xcf, 0x75, 0xfc, // 1: dec %edi; jnz 1b
                                       0x5d, 0xc3};            // pop %rbp; ret
  void *page =
      mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, CODE, sizeof CODE);
  Times sum = {0};
  while (sum.cpu < INT64_C(100) * MS)
    TIMED_INTO(sum, ((void (*)(int))page)(1000000));
  tell("made_at_run_time", sum);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE *map = fopen(path, "w");
  fprintf(map, "%" PRIxPTR " %zx made_at_run_time\n", (uintptr_t)page, sizeof CODE);
  fclose(map);
  fputs(path, stderr);
}

KEEP static void touch_pages(size_t count) {
  volatile char *pages =
      mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void *)pages, count * PAGE, MADV_NOHUGEPAGE);
  for (size_t i = 0; i < count; i++)
    pages[i * PAGE] = 1;
}

SCENARIO(page_faults) {
  touch_pages(20000);
  heavy(30);
}

SCENARIO(crash) {
  TIMED(heavy, 100);
  raise(SIGSEGV);
}

#ifndef STATIC
// Loads each library in turn, at the same address if it can, and deletes it.
SCENARIO(plugins) {
  for (char **name = arguments; *name; name += 2) {
    void *library = dlopen(name[0], RTLD_NOW);
    CHECK(library != NULL);
    void (*work)(void) = (void (*)(void))dlsym(library, name[1]);
    Times sum = {0};
    for (; sum.cpu < INT64_C(80) * MS; unlink(name[0]))
      TIMED_INTO(sum, work());
    tell(name[1], sum);
    dlclose(library);
  }
}
#endif

static void *serve_idly(void *unused) {
  want_news();
  return unused;
}

// Runs until its input ends.
SCENARIO(server) {
  start(serve_idly, NULL);
  CHECK(unlink(own_path) == 0);
  dprintf(STDOUT_FILENO, "ready\n");
  for (int ready = 0; !ready; CHECK(ready >= 0)) {
    heavy(10);
    ready = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 10);
  }
}
