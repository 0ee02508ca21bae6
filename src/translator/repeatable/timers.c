#include "translator/repeatable/timers.h"

#include "translator/guest/memory.h"
#include "translator/repeatable/clock.h"
#include "vdso/times.h"

#include <sys/timerfd.h>

typedef enum { TIMER_ALARM, TIMER_POSIX, TIMER_DESCRIPTOR } TimerKind;

typedef struct {
  TimerKind kind;
  uint32_t id;
  int clock;
  uint64_t due_ns, real_due_ns, interval_ns; // The first two are 0 while it is not running.
} Timer;

// Further timers work, but do not move the clock.
enum { TIMER_LIMIT = 1024 };

static Timer timers[TIMER_LIMIT];
static _Atomic size_t timer_count;
static _Atomic uint64_t next_real_due_ns; // No timer is due before. 0 if none is running.

static Timer *find(TimerKind kind, uint32_t id) {
  for (Timer *timer = timers; timer < timers + timer_count; timer++)
    if (timer->kind == kind && timer->id == id)
      return timer;
  return NULL;
}

static Timer look_up(TimerKind kind, uint32_t id) {
  system_lock();
  const Timer *found = find(kind, id);
  Timer timer = found ? *found : (Timer){kind, id, .clock = CLOCK_MONOTONIC};
  system_unlock();
  return timer;
}

static void note_due(const Timer *timer) {
  if (timer->real_due_ns && (!next_real_due_ns || timer->real_due_ns < next_real_due_ns))
    next_real_due_ns = timer->real_due_ns;
}

static void store(Timer timer) {
  system_lock();
  Timer *place = find(timer.kind, timer.id);
  if (place || timer_count < TIMER_LIMIT)
    *(place ? place : &timers[timer_count++]) = timer;
  note_due(&timer);
  system_unlock();
}

static void forget(TimerKind kind, uint32_t first, uint32_t last) {
  system_lock();
  for (size_t i = timer_count; i-- > 0;)
    if (timers[i].kind == kind && timers[i].id >= first && timers[i].id <= last)
      timers[i] = timers[--timer_count];
  system_unlock();
}

void timers_forget_descriptors(uint32_t first, uint32_t last) {
  if (timer_count)
    forget(TIMER_DESCRIPTOR, first, last);
}

// A forked child keeps only the descriptors.
void timers_begin_process(void) {
  for (size_t i = timer_count; i-- > 0;)
    if (timers[i].kind != TIMER_DESCRIPTOR)
      timers[i] = timers[--timer_count];
}

static void expire(Thread *thread, Timer *timer, uint64_t real_now) {
  uint64_t interval = timer->interval_ns;
  uint64_t missed = interval ? (real_now - timer->real_due_ns) / interval * interval : 0;
  clock_wait_until(thread, timer->due_ns + missed);
  timer->due_ns = interval ? timer->due_ns + missed + interval : 0;
  timer->real_due_ns = interval ? timer->real_due_ns + missed + interval : 0;
}

bool timers_settle(Thread *thread) {
  uint64_t real_now = next_real_due_ns ? clock_real(CLOCK_MONOTONIC) : 0;
  if (!real_now || real_now < next_real_due_ns)
    return false;
  bool has_expired = false;
  system_lock();
  next_real_due_ns = 0;
  for (Timer *timer = timers; timer < timers + timer_count; timer++) {
    if (timer->real_due_ns && timer->real_due_ns <= real_now) {
      expire(thread, timer, real_now);
      has_expired = true;
    }
    note_due(timer);
  }
  system_unlock();
  return has_expired;
}

// `real_start_ns` is from before the kernel was asked, so we never expect a timer after it comes.
static void start(Timer timer, uint64_t real_start_ns, uint64_t delay_ns, uint64_t interval_ns) {
  bool runs = delay_ns && !clock_is_processor_time(timer.clock);
  timer.due_ns = runs ? clock_now() + delay_ns : 0;
  timer.real_due_ns = runs ? real_start_ns + delay_ns : 0;
  timer.interval_ns = interval_ns;
  store(timer);
}

// An alarm's setting has the same layout, in microseconds.
static bool read_setting(const Timer *timer, uint64_t address, uint64_t *value,
                         uint64_t *interval) {
  struct itimerspec setting;
  if (!guest_read(&setting, address, sizeof setting))
    return false;
  uint64_t unit = timer->kind == TIMER_ALARM ? NS_PER_US : 1;
  setting.it_value.tv_nsec = (long)(setting.it_value.tv_nsec * unit);
  setting.it_interval.tv_nsec = (long)(setting.it_interval.tv_nsec * unit);
  return ns_from_timespec(setting.it_value, value) &&
         ns_from_timespec(setting.it_interval, interval);
}

// Replaces the kernel's account of a running timer.
static void tell_what_is_left(const Timer *timer, uint64_t address) {
  uint64_t real_left, interval;
  if (!address || !timer->due_ns || !read_setting(timer, address, &real_left, &interval) ||
      !real_left)
    return;
  uint64_t left = ns_until(timer->due_ns, clock_now() + NS_PER_US) + NS_PER_US;
  struct timespec fine = timespec_from_ns(left);
  struct timeval coarse = timeval_from_ns(left);
  guest_write(address + offsetof(struct itimerspec, it_value),
              timer->kind == TIMER_ALARM ? (void *)&coarse : &fine, sizeof fine);
}

// A descriptor may have come from anywhere, but the size of a deadline tells its clock.
static uint64_t delay_until(const Timer *timer, uint64_t deadline_ns) {
  int clock = timer->clock;
  if (timer->kind == TIMER_DESCRIPTOR && deadline_ns / NS_PER_S > BOOT_DATE_S / 2)
    clock = CLOCK_REALTIME;
  return ns_until(deadline_ns, clock_value(clock) + 1) + 1;
}

static int64_t set(Thread *thread, const SystemCall *call, CallRunner *run, Timer timer) {
  // Only an alarm has no flags before its new and old settings.
  size_t index = timer.kind == TIMER_ALARM ? 1 : 2;
  uint64_t delay = 0, interval = 0;
  bool is_valid =
      call->arguments[index] && read_setting(&timer, call->arguments[index], &delay, &interval);
  SystemCall converted = *call;
  struct itimerspec relative;
  if (is_valid && delay && timer.kind != TIMER_ALARM && call->arguments[1] & TIMER_ABSTIME) {
    delay = delay_until(&timer, delay);
    relative = (struct itimerspec){timespec_from_ns(interval), timespec_from_ns(delay)};
    converted.arguments[1] &= ~WORD(TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET);
    converted.arguments[index] = WORD(&relative);
  }
  uint64_t real_start = clock_real(CLOCK_MONOTONIC);
  int64_t result = run(thread, &converted);
  if (result == 0) {
    tell_what_is_left(&timer, call->arguments[index + 1]);
    start(timer, real_start, delay, interval);
  }
  return result;
}

static int64_t get(Thread *thread, const SystemCall *call, CallRunner *run, Timer timer) {
  int64_t result = run(thread, call);
  timers_settle(thread);
  timer = look_up(timer.kind, timer.id);
  if (result == 0)
    tell_what_is_left(&timer, call->arguments[1]);
  return result;
}

static int64_t set_alarm(Thread *thread, const SystemCall *call, CallRunner *run) {
  Timer timer = look_up(TIMER_ALARM, ITIMER_REAL);
  uint64_t real_start = clock_real(CLOCK_MONOTONIC);
  int64_t result = run(thread, call);
  if (result < 0)
    return result;
  start(timer, real_start, WORD((uint32_t)call->arguments[0]) * NS_PER_S, 0);
  // As in the kernel: to the nearest second, but not to none.
  uint64_t left_s = (ns_until(timer.due_ns, clock_now()) + NS_PER_S / 2) / NS_PER_S;
  return result && timer.due_ns ? (int64_t)(left_s + !left_s) : result;
}

static int64_t create(Thread *thread, const SystemCall *call, CallRunner *run) {
  int64_t result = run(thread, call);
  uint32_t id;
  if (result == 0 && guest_read(&id, call->arguments[2], sizeof id))
    store((Timer){TIMER_POSIX, id, .clock = (int)call->arguments[0]});
  return result;
}

int64_t timers_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  uint32_t id = (uint32_t)call->arguments[0];
  switch ((int)call->number) {
  case SYS_alarm:
    return set_alarm(thread, call, run);
  case SYS_setitimer:
    return id == ITIMER_REAL ? set(thread, call, run, look_up(TIMER_ALARM, id)) : run(thread, call);
  case SYS_getitimer:
    return get(thread, call, run, look_up(TIMER_ALARM, id));
  case SYS_timer_create:
    return create(thread, call, run);
  case SYS_timer_settime:
    return set(thread, call, run, look_up(TIMER_POSIX, id));
  case SYS_timer_gettime:
    return get(thread, call, run, look_up(TIMER_POSIX, id));
  case SYS_timerfd_settime:
    return set(thread, call, run, look_up(TIMER_DESCRIPTOR, id));
  case SYS_timerfd_gettime:
    return get(thread, call, run, look_up(TIMER_DESCRIPTOR, id));
  default:
    forget(TIMER_POSIX, id, id);
    return run(thread, call);
  }
}
