#include "translator/repeatable/clock.h"

#include "translator/host/channel.h"
#include "vdso/times.h"

// What a system call counts as.
enum { CALL_INSTRUCTIONS = 1000 };

_Atomic uint64_t clock_time_ns;
static _Atomic uint64_t idle_time_ns;
static SharedTime *shared;

void clock_init(uint64_t now_ns, uint64_t idle_ns) {
  const uint64_t start = WORD(START_UPTIME_S) * NS_IN_SECOND;
  clock_time_ns = now_ns ? now_ns : start;
  idle_time_ns = now_ns ? idle_ns : start;
  shared = (SharedTime *)&channel_session()->time;
}

uint64_t clock_now(void) {
  return clock_time_ns;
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

uint64_t clock_value(int id) {
  // Idle time is added after the time itself, so in this order it is never the greater.
  uint64_t idle = clock_is_processor_time(id) ? clock_idle() : 0;
  bool is_calendar = id >= 0 && id <= LAST_CLOCK && CALENDAR_CLOCKS >> id & 1;
  return clock_now() - idle + (is_calendar ? WORD(BOOT_DATE_S) * NS_IN_SECOND : 0);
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
  raise_to(&clock_time_ns, thread->repeat.worked_until_ns + batches * BATCH_NS);
  thread->repeat.worked_until_ns = clock_now();
}

uint64_t clock_read(Thread *thread) {
  pass_batches(thread);
  return atomic_fetch_add(&clock_time_ns, READING_NS);
}

void clock_begin_call(Thread *thread) {
  thread->area->timed_total -= CALL_INSTRUCTIONS;
  pass_batches(thread);
  raise_to(&shared->latest_ns, clock_now());
  if (clock_has_company(thread))
    shared->latest_caller = thread->area->process_id;
}

bool clock_has_company(const Thread *thread) {
  return shared->latest_caller != thread->area->process_id;
}

void clock_wait_until(Thread *thread, uint64_t time_ns) {
  uint64_t waited = raise_to(&clock_time_ns, time_ns);
  if (waited)
    idle_time_ns += waited;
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
  return now.tv_sec * NS_IN_SECOND + now.tv_nsec;
}

bool ns_from_timespec(struct timespec time, uint64_t *ns) {
  if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= NS_IN_SECOND)
    return false;
  bool fits = WORD(time.tv_sec) < FOREVER_NS / NS_IN_SECOND;
  *ns = fits ? WORD(time.tv_sec) * NS_IN_SECOND + time.tv_nsec : FOREVER_NS;
  return true;
}
