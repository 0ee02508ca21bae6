#include "translator/guest/presence.h"

#include "translator/kernel/signal_mask.h"

#include <linux/futex.h>
#include <time.h>

enum { OUTSIDE, INSIDE, BEING_NUDGED, NUDGED };
enum { PAUSE_NS = 100 * 1000, MOST_PAUSES = 2000 };

static _Atomic uint32_t is_closed;

static siginfo_t nudge_for(const Thread *thread) {
  siginfo_t info = {.si_signo = SIGTRAP, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = (void *)thread;
  return info;
}

bool presence_is_nudge(const Thread *thread, const siginfo_t *info) {
  return info->si_signo == SIGTRAP && info->si_code == SI_QUEUE &&
         info->si_value.sival_ptr == thread;
}

void presence_nudge_self(Thread *thread) {
  SignalMask mask;
  if (signal_mask_hold(thread, &mask))
    thread->pending = (PendingSignal){.number = SIGTRAP, .info = nudge_for(thread), .mask = mask};
}

void presence_leave(Thread *thread) {
  uint32_t state = INSIDE;
  if (atomic_compare_exchange_strong(&thread->presence, &state, OUTSIDE) || state == OUTSIDE)
    return;
  // The nudge must arrive now, and not cut short a system call of the program's.
  do
    SYSTEM_CALL(SYS_sched_yield, 0);
  while (thread->presence == BEING_NUDGED);
  SignalMask mask;
  if (signal_mask_hold(thread, &mask))
    signal_mask_release(thread, mask);
  else
    SYSTEM_CALL(SYS_sched_yield, 0);
  thread->presence = OUTSIDE;
}

void presence_enter(Thread *thread) {
  for (thread->presence = INSIDE; is_closed; thread->presence = INSIDE) {
    presence_leave(thread);
    SYSTEM_CALL(SYS_futex, WORD(&is_closed), FUTEX_WAIT_PRIVATE, true);
  }
}

bool presence_is_wanted_outside(const Thread *thread) {
  return is_closed || thread->presence != INSIDE;
}

bool presence_close_cache(void) {
  return !atomic_exchange(&is_closed, true);
}

void presence_open_cache(void) {
  if (atomic_exchange(&is_closed, false))
    SYSTEM_CALL(SYS_futex, WORD(&is_closed), FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static bool nudge_all(void) {
  bool is_any_inside = false;
  system_lock();
  for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
    uint32_t state = INSIDE;
    if (atomic_compare_exchange_strong(&thread->presence, &state, BEING_NUDGED)) {
      siginfo_t info = nudge_for(thread);
      SYSTEM_CALL(SYS_rt_tgsigqueueinfo, thread->area->process_id, thread->id, SIGTRAP,
                  WORD(&info));
      thread->presence = NUDGED;
    }
    is_any_inside |= state != OUTSIDE;
  }
  system_unlock();
  return is_any_inside;
}

bool presence_empty_cache(void) {
  for (int pauses = 0; nudge_all(); pauses++) {
    if (pauses == MOST_PAUSES)
      return false;
    SYSTEM_CALL(SYS_nanosleep, WORD(&(struct timespec){.tv_nsec = PAUSE_NS}));
  }
  return true;
}
