// Each scenario prints what would differ between runs, and does work that depends on it.
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <time.h>
#include <x86intrin.h>

enum { MILLISECOND = 1000000, SECOND = 1000000000, WAIT_MS = 20, WAIT_NS = WAIT_MS * MILLISECOND };
enum { PAGE = 4096, MEBIBYTE = 1 << 20 };

static void show(const char *what, uint64_t value) {
  dprintf(STDOUT_FILENO, "%s %lu\n", what, value);
  for (volatile uint64_t left = value % 251; left; left--)
    continue;
}

static char *map(void *hint, size_t size, int flags) {
  char *start =
      mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  CHECK(start != MAP_FAILED);
  return start;
}

SCENARIO(addresses) {
  static __thread int local;
  show("stack", (uintptr_t)__builtin_frame_address(0));
  show("argument", (uintptr_t)arguments[-1]);
  show("thread-local", (uintptr_t)&local);
  show("vdso", getauxval(AT_SYSINFO_EHDR));
  show("heap", (uintptr_t)sbrk(0));
  char *first = map(NULL, PAGE, 0), *second = map(NULL, 8 * MEBIBYTE, 0);
  show("mapping", (uintptr_t)first);
  show("hinted", (uintptr_t)map(first, PAGE, 0));
  show("low", (uintptr_t)map(NULL, PAGE, MAP_32BIT));
  *second = 'q';
  char *moved = mremap(second, PAGE, 16 * MEBIBYTE, MREMAP_MAYMOVE);
  CHECK(moved != MAP_FAILED && moved != second && *moved == 'q');
  show("moved", (uintptr_t)moved);
  CHECK(munmap(moved, 16 * MEBIBYTE) == 0);
  CHECK(!arguments[0] || map(NULL, 16 * MEBIBYTE, 0) == moved);
  int large = open("large", O_RDWR | O_CREAT, 0600);
  show("file", (uintptr_t)mmap(NULL, 5 * MEBIBYTE, PROT_READ, MAP_PRIVATE, large, 0));
  show("library",
       (uintptr_t)mmap(NULL, 5 * MEBIBYTE, PROT_READ, MAP_PRIVATE | MAP_DENYWRITE, large, 0));
  int segment = shmget(IPC_PRIVATE, PAGE, 0600);
  show("segment", (uintptr_t)shmat(segment, NULL, 0));
  shmctl(segment, IPC_RMID, NULL);
}

// As Rust's runtime does, by parsing /proc/self/maps.
SCENARIO(stack_bounds) {
  pthread_attr_t attributes;
  void *lowest;
  size_t size;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
  CHECK((size_t)((char *)&size - (char *)lowest) < size && size > MEBIBYTE);
  volatile char deep[MEBIBYTE];
  deep[0] = 1;
  show("deep", (uintptr_t)deep);
}

static uint64_t random_word(void) {
  uint64_t word;
  CHECK(getrandom(&word, sizeof word, 0) == sizeof word);
  return word;
}

static uint64_t read_word(int fd) {
  uint64_t word;
  CHECK(read(fd, &word, sizeof word) == sizeof word);
  return word;
}

static void *show_in_thread(void *unused) {
  show("thread", random_word());
  return unused;
}

SCENARIO(random_in_thread) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, show_in_thread, NULL) == 0 && !pthread_join(thread, NULL));
  show("main", random_word());
}

SCENARIO(random_after_exec) {
  show("executed", random_word());
  show("inherited", read_word(STDIN_FILENO));
}

SCENARIO(random_numbers) {
  uint64_t word;
  show("getrandom", random_word());
  memcpy(&word, (void *)getauxval(AT_RANDOM), sizeof word);
  show("AT_RANDOM", word);
  int fd = open("/dev/urandom", O_RDONLY);
  show("urandom", read_word(fd));
  show("random", read_word(open("/dev/random", O_RDONLY)));
  show("dup", read_word(dup(fd)));
  CHECK(pread(fd, &word, sizeof word, 0) == sizeof word);
  show("pread", word);
  CHECK(readv(fd, (struct iovec[]){{&word, 3}, {(char *)&word + 3, 5}}, 2) == sizeof word);
  show("readv", word);
  for (int i = 0; i < 2; i++) {
    pid_t child = fork();
    if (child == 0) {
      show(i ? "second-child" : "first-child", read_word(fd));
      _exit(0);
    }
    CHECK(wait_status(child) == 0);
  }
  CHECK(dup2(fd, STDIN_FILENO) == 0 && dup2(open("/dev/zero", O_RDONLY), fd) == fd);
  CHECK(read_word(fd) == 0);
  CHECK(read(open("/dev/urandom", O_WRONLY), &word, 1) < 0 && errno == EBADF);
  CHECK(syscall(SYS_getrandom, PAGE, 1, 0) < 0 && errno == EFAULT);
  execl(own_path, own_path, "random_after_exec", NULL);
}

__attribute__((target("rdrnd,rdseed"))) static void show_hardware_numbers(void) {
  unsigned long long wide;
  unsigned narrow;
  CHECK(_rdrand64_step(&wide));
  show("rdrand", wide);
  while (!_rdseed64_step(&wide))
    continue;
  show("rdseed", wide);
  CHECK(_rdrand32_step(&narrow));
  show("rdrand32", narrow);
  register uint64_t high __asm__("r13") = UINT64_MAX;
  __asm__ volatile("rdrand %%r13w" : "+r"(high) : : "cc");
  CHECK(high >> 16 == UINT64_MAX >> 16);
}

SCENARIO(random_instructions) {
  show_hardware_numbers();
}

static uint64_t ns_of(struct timespec time) {
  return time.tv_sec * SECOND + time.tv_nsec;
}

static uint64_t now(clockid_t clock) {
  struct timespec time;
  CHECK(clock_gettime(clock, &time) == 0 && (uint64_t)time.tv_nsec < SECOND);
  return ns_of(time);
}

SCENARIO(clocks) {
  struct timespec fine;
  struct timeval coarse;
  struct rusage usage;
  struct sysinfo facts;
  unsigned processor;
  show("realtime", now(CLOCK_REALTIME));
  show("monotonic", now(CLOCK_MONOTONIC));
  CHECK(syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &fine) == 0);
  show("by-call", ns_of(fine));
  CHECK(gettimeofday(&coarse, NULL) == 0);
  show("gettimeofday", coarse.tv_sec * 1000000 + coarse.tv_usec);
  show("rdtsc", __rdtsc());
  show("rdtscp", __rdtscp(&processor));
  if (!arguments[0])
    return;
  for (volatile int i = 0; i < 10000000; i++)
    continue;
  show("time", time(NULL));
  show("processor-time", now(CLOCK_PROCESS_CPUTIME_ID));
  show("times", times(&(struct tms){0}));
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_utime.tv_usec > 0);
  show("rusage", usage.ru_utime.tv_usec + usage.ru_minflt + usage.ru_nivcsw + usage.ru_maxrss);
  CHECK(sysinfo(&facts) == 0);
  show("sysinfo", facts.uptime + facts.freeram + facts.loads[0]);
  show("processor", sched_getcpu() + processor);
}

static void *read_in_turn(void *latest) {
  for (int i = 0; i < 200000; i++) {
    uint64_t seen = __atomic_load_n((uint64_t *)latest, __ATOMIC_SEQ_CST);
    uint64_t time = now(CLOCK_MONOTONIC);
    CHECK(time > seen);
    __atomic_store_n((uint64_t *)latest, time, __ATOMIC_SEQ_CST);
  }
  return NULL;
}

SCENARIO(clock_in_threads) {
  static uint64_t latest;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, read_in_turn, &latest) == 0);
  CHECK(!read_in_turn(&latest) && pthread_join(thread, NULL) == 0);
}

static volatile sig_atomic_t signals;

static void count_signal(int number) {
  (void)number;
  signals++;
}

// Signals land within the translation of rdtsc, which must keep the flags and other registers.
SCENARIO(counter_under_signals) {
  signal(SIGALRM, count_signal);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL) == 0);
  for (uint64_t last = 0, round = 0; signals < 100; round++) {
    uint64_t low, high;
    bool has_carry;
    __asm__ volatile("bt $0, %3; rdtsc" : "=&a"(low), "=&d"(high), "=@ccc"(has_carry) : "r"(round));
    CHECK(has_carry == (round & 1) && (low | high) <= UINT32_MAX && (high << 32 | low) > last);
    last = high << 32 | low;
  }
}

static struct timespec *soon(clockid_t clock) {
  static struct timespec deadline;
  uint64_t ns = now(clock) + WAIT_NS;
  deadline = (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
  return &deadline;
}

// In hundredths of a second.
static long real_uptime(void) {
  char text[64] = "", *fraction;
  int fd = open("/proc/uptime", O_RDONLY);
  CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
  long seconds = strtol(text, &fraction, 10);
  return seconds * 100 + strtol(fraction + 1, NULL, 10);
}

// The program sees that it has waited. With an argument, it also checks that it really has.
static void check_waited(const char *what) {
  static uint64_t last;
  static long real_last;
  uint64_t time = now(CLOCK_MONOTONIC);
  CHECK(!what || (time - last >= WAIT_NS && time - last < 2 * WAIT_NS));
  if (arguments[0]) {
    long real = real_uptime();
    CHECK(real > real_last);
    real_last = real;
  }
  if (what)
    show(what, time - last);
  last = now(CLOCK_MONOTONIC);
}

SCENARIO(time_outs) {
  const struct timespec wait = {0, WAIT_NS};
  check_waited(NULL);
  CHECK(nanosleep(&wait, NULL) == 0);
  check_waited("nanosleep");
  CHECK(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, soon(CLOCK_REALTIME), NULL) == 0);
  check_waited("clock_nanosleep");
  CHECK(poll(NULL, 0, WAIT_MS) == 0);
  check_waited("poll");
  CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_NS / 1000}) == 0);
  check_waited("select");
  CHECK(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, WAIT_MS) == 0);
  check_waited("epoll");
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  CHECK(pthread_cond_timedwait(&condition, &mutex, soon(CLOCK_REALTIME)) == ETIMEDOUT);
  check_waited("condition");
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  CHECK(sem_clockwait(&semaphore, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)) < 0);
  check_waited("semaphore");
  for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
    int fd = timerfd_create(clock, 0);
    CHECK(!timerfd_settime(fd, TFD_TIMER_ABSTIME, &(struct itimerspec){{0}, *soon(clock)}, NULL));
    CHECK(read_word(fd) == 1);
    check_waited("timerfd");
  }
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarms, NULL);
  timer_t timer;
  CHECK(timer_create(CLOCK_REALTIME, NULL, &timer) == 0);
  CHECK(!timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){{0}, *soon(CLOCK_REALTIME)}, 0));
  CHECK(sigwaitinfo(&alarms, NULL) == SIGALRM);
  check_waited("timer");
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0}, {0, WAIT_NS / 1000}}, NULL) == 0);
  CHECK(sigwaitinfo(&alarms, NULL) == SIGALRM);
  check_waited("alarm");
  pid_t child = fork();
  if (child == 0)
    _exit(nanosleep(&wait, NULL));
  CHECK(wait_status(child) == 0);
  check_waited("child");
}

// The timer repeats, in case it first comes before the sleep.
SCENARIO(interrupted_sleep) {
  enum { LONG_S = 1000 };
  struct timespec left;
  signal(SIGALRM, count_signal);
  struct timeval period = {0, WAIT_NS / 1000};
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) == 0);
  uint64_t start = now(CLOCK_MONOTONIC);
  CHECK(nanosleep(&(struct timespec){LONG_S, 0}, &left) < 0 && errno == EINTR);
  uint64_t slept = now(CLOCK_MONOTONIC) - start;
  CHECK(slept > WAIT_NS / 2 && slept + ns_of(left) >= (uint64_t)LONG_S * SECOND);
}

// With no work between the readings, and with much.
SCENARIO(busy_waits) {
  for (int work = 0; work <= 100000; work += 100000) {
    uint64_t rounds = 0;
    for (uint64_t end = now(CLOCK_MONOTONIC) + WAIT_NS; now(CLOCK_MONOTONIC) < end; rounds++)
      for (volatile int i = 0; i < work; i++)
        continue;
    show("rounds", rounds);
  }
}

// Every wait is ended by input, long before its time-out.
SCENARIO(fed_from_outside) {
  char text[PAGE];
  for (uint64_t end = now(CLOCK_MONOTONIC) + 5 * WAIT_NS; now(CLOCK_MONOTONIC) < end;)
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 5 * WAIT_MS))
      CHECK(read(STDIN_FILENO, text, sizeof text) > 0);
}

SCENARIO(processor) {
  __builtin_cpu_init();
  printf("avx2 %d\n", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  printf("avx512f %d\n", !!__builtin_cpu_supports("avx512f"));
  printf("skylake %d\n", !!__builtin_cpu_is("skylake"));
  printf("caches %ld %ld\n", sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE));
  printf("auxv %lu %lu\n", getauxval(AT_HWCAP2), getauxval(AT_MINSIGSTKSZ));
}

SCENARIO(two_children) {
  for (int i = 0; i < 2; i++)
    if (fork() == 0)
      _exit(0);
  while (wait(NULL) > 0)
    continue;
}

SCENARIO(process_id) {
  show("id", getpid());
}

SCENARIO(polled_child) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  pid_t child = fork();
  close(ends[1 - !!child]);
  if (child == 0)
    _exit((int)read(ends[0], &child, 1));
  CHECK(waitpid(child, NULL, WNOHANG) == 0 && close(ends[1]) == 0 && wait_status(child) == 0);
}

// Its own instructions would take hundreds of rounds to fill the time.
SCENARIO(starting_programs) {
  int rounds = 0;
  for (uint64_t end = now(CLOCK_MONOTONIC) + WAIT_NS; now(CLOCK_MONOTONIC) < end; rounds++) {
    pid_t child = fork();
    if (child == 0)
      execl("/bin/true", "true", NULL);
    CHECK(wait_status(child) == 0 && rounds < 5);
  }
}

SCENARIO(own_signal) {
  signal(SIGUSR1, count_signal);
  CHECK(raise(SIGUSR1) == 0 && signals == 1);
}

SCENARIO(temporary_file) {
  char name[] = "file-XXXXXX";
  CHECK(mkstemp(name) >= 0);
}
