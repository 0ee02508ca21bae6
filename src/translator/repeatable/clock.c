#include "translator/repeatable/clock.h"

#include "translator/host/channel.h"
#include "vdso/times.h"

#include <linux/sched.h>

// The kernel's work, in instructions that take about as long under the translator.
enum { QUICK_CALL = 1000, SLOW_CALL = 10000, NEW_THREAD = 100000, NEW_PROCESS = 5000000 };
enum { DISK_WRITE = 2500000, BYTES_FOR_INSTRUCTION = 2 };
enum { EXEC_NS = 10 * NS_PER_MS };

ProcessClock process_clock;
static _Atomic uint64_t idle_time_ns;
static _Atomic uint32_t waits_begun, waits_ended; // While they differ, the two above disagree.
static SharedTime *shared;

void clock_init(uint64_t now_ns, uint64_t idle_ns) {
  const uint64_t start = WORD(START_UPTIME_S) * NS_PER_S;
  process_clock.now_ns = now_ns ? now_ns + EXEC_NS : start;
  idle_time_ns = now_ns ? idle_ns + EXEC_NS : start;
  shared = (SharedTime *)&channel_session()->time;
}

void clock_begin_process(void) {
  idle_time_ns = clock_now();
  waits_begun = waits_ended = 0;
}

uint64_t clock_now(void) {
  return process_clock.now_ns;
}

uint64_t clock_idle(void) {
  return idle_time_ns;
}

// A negative id names a process, a thread or a device.
bool clock_is_processor_time(int id) {
  enum { KIND_MASK = 7, KIND_DEVICE = 3 };
  return id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID ||
         (id < 0 && (id & KIND_MASK) != KIND_DEVICE);
}

static uint64_t processor_time(void) {
  for (;; SYSTEM_CALL(SYS_sched_yield, 0)) {
    uint32_t ended = waits_ended;
    uint64_t time = clock_now() - clock_idle();
    if (waits_begun == ended)
      return time;
  }
}

uint64_t clock_value(int id) {
  if (clock_is_processor_time(id))
    return processor_time();
  bool is_calendar = id >= 0 && id <= LAST_CLOCK && CALENDAR_CLOCKS >> id & 1;
  return clock_now() + (is_calendar ? WORD(BOOT_DATE_S) * NS_PER_S : 0);
}

// Returns by how much.
static uint64_t raise_to(_Atomic uint64_t *time, uint64_t wanted) {
  uint64_t old = *time;
  while (old < wanted && !atomic_compare_exchange_weak(time, &old, wanted))
    continue;
  return ns_until(wanted, old);
}

// Threads work side by side, so their batches do not add up.
static void pass_batches(Thread *thread) {
  ThreadArea *area = thread->area;
  int64_t instructions = (int64_t)(area->total - area->timed_total);
  // A flush or a dump has zeroed the total.
  if (instructions < 0)
    area->timed_total = area->total;
  if (instructions < BATCH_INSTRUCTIONS)
    return;
  uint64_t batches = instructions / BATCH_INSTRUCTIONS;
  area->timed_total += batches * BATCH_INSTRUCTIONS;
  raise_to(&process_clock.now_ns, thread->repeat.worked_until_ns + batches * BATCH_NS);
  thread->repeat.worked_until_ns = clock_now();
}

uint64_t clock_read(Thread *thread) {
  pass_batches(thread);
  return atomic_fetch_add(&process_clock.now_ns, READING_NS);
}

void clock_note_clone(Thread *parent, uint64_t clone_flags) {
  if (clone_flags & CLONE_VM && !(clone_flags & CLONE_VFORK))
    process_clock.is_shared = true;
  parent->area->timed_total -= clone_flags & CLONE_THREAD ? NEW_THREAD : NEW_PROCESS;
  pass_batches(parent);
}

static uint64_t instructions_for(int number, int64_t result) {
  switch (number) {
  case SYS_read:
  case SYS_write:
  case SYS_readv:
  case SYS_writev:
  case SYS_pread64:
  case SYS_pwrite64:
  case SYS_sendto:
  case SYS_recvfrom:
  case SYS_sendfile:
  case SYS_copy_file_range:
  case SYS_getrandom:
    return QUICK_CALL + (result > 0 ? result / BYTES_FOR_INSTRUCTION : 0);
  case SYS_open:
  case SYS_openat:
  case SYS_unlink:
  case SYS_unlinkat:
  case SYS_getdents64:
  case SYS_mmap:
  case SYS_munmap:
    return SLOW_CALL;
  case SYS_fsync:
  case SYS_fdatasync:
  case SYS_msync:
  case SYS_sync:
    return DISK_WRITE;
  default:
    return QUICK_CALL;
  }
}

void clock_end_call(Thread *thread, const SystemCall *call, int64_t result) {
  if (result != CALL_NOT_STARTED)
    thread->area->timed_total -= instructions_for((int)call->number, result);
}

void clock_begin_call(Thread *thread) {
  pass_batches(thread);
  raise_to(&shared->latest_ns, clock_now());
  if (clock_has_company(thread))
    shared->latest_caller = thread->area->process_id;
}

bool clock_has_company(const Thread *thread) {
  return shared->latest_caller != thread->area->process_id;
}

void clock_wait_until(Thread *thread, uint64_t time_ns) {
  if (time_ns > clock_now()) {
    waits_begun++;
    idle_time_ns += raise_to(&process_clock.now_ns, time_ns);
    waits_ended++;
  }
  if (time_ns > thread->repeat.worked_until_ns)
    thread->repeat.worked_until_ns = time_ns;
}

void clock_catch_up(Thread *thread) {
  clock_wait_until(thread, shared->latest_ns);
}

uint64_t clock_real(int id) {
  struct timespec now = {0};
  // This one cannot fail, so libc leaves errno alone.
  if (id == CLOCK_MONOTONIC)
    clock_gettime(id, &now);
  else
    SYSTEM_CALL(SYS_clock_gettime, id, WORD(&now));
  return now.tv_sec * NS_PER_S + now.tv_nsec;
}

bool ns_from_timespec(struct timespec time, uint64_t *ns) {
  if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= NS_PER_S)
    return false;
  bool fits = WORD(time.tv_sec) < FOREVER_NS / NS_PER_S;
  *ns = fits ? WORD(time.tv_sec) * NS_PER_S + time.tv_nsec : FOREVER_NS;
  return true;
}
