#include "translator/guest/presence.h"

#include "translator/host/channel.h"
#include "translator/kernel/signal_mask.h"

#include <linux/futex.h>
#include <time.h>

enum { PAUSE_NS = 100 * 1000, MOST_PAUSES = 2000 };

// How often a waiting thread looks whether the recorder, which may have closed the cache, is there.
static const struct timespec PATIENCE = {.tv_nsec = 100L * 1000 * 1000};

static _Atomic bool is_closed_by_thread;

static siginfo_t nudge_for(const Thread *thread, int number) {
  siginfo_t info = {.si_signo = number, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = (void *)thread;
  return info;
}

bool presence_is_nudge(const Thread *thread, const siginfo_t *info) {
  return (info->si_signo == FIRST_NUDGE || info->si_signo == SECOND_NUDGE) &&
         info->si_code == SI_QUEUE && info->si_value.sival_ptr == thread;
}

void presence_nudge_self(Thread *thread) {
  SignalMask mask;
  if (signal_mask_hold(thread, &mask))
    thread->pending =
        (PendingSignal){.number = SIGTRAP, .info = nudge_for(thread, SIGTRAP), .mask = mask};
}

// If it is blocked after all, it must not wait for another program after an exec.
static void drop_second_nudge(const Thread *thread) {
  enum { MOST_IN_FRONT = 4 };
  SignalMask only = SIGNAL_BIT(SECOND_NUDGE);
  siginfo_t info = {0};
  for (int i = 0; i < MOST_IN_FRONT; i++) {
    int64_t number = SYSTEM_CALL(SYS_rt_sigtimedwait, WORD(&only), WORD(&info),
                                 WORD(&(struct timespec){0}), sizeof only);
    if (number != SECOND_NUDGE || presence_is_nudge(thread, &info))
      return;
    signal_send_to_self(&info);
  }
}

// Says whether whoever has closed the cache can still open it.
static bool is_closer_there(void) {
  return is_closed_by_thread || channel_is_heard();
}

void presence_leave(Thread *thread) {
  uint32_t state = PRESENCE_INSIDE;
  while (!atomic_compare_exchange_strong(&thread->home->presence, &state, PRESENCE_OUTSIDE)) {
    if (state == PRESENCE_BEING_NUDGED && is_closer_there()) {
      SYSTEM_CALL(SYS_sched_yield, 0);
      state = PRESENCE_NUDGED;
    }
  }
  if (state == PRESENCE_INSIDE || state == PRESENCE_OUTSIDE)
    return;
  // The nudge must arrive now, and not cut short a system call of the program's.
  if (state == PRESENCE_NUDGED_TWICE)
    drop_second_nudge(thread);
  SignalMask mask;
  if (signal_mask_hold(thread, &mask))
    signal_mask_release(thread, mask);
  else
    SYSTEM_CALL(SYS_sched_yield, 0);
}

static bool is_closed(void) {
  return journal->is_closed && is_closer_there();
}

void presence_enter(Thread *thread) {
  for (thread->home->presence = PRESENCE_INSIDE; is_closed();
       thread->home->presence = PRESENCE_INSIDE) {
    presence_leave(thread);
    SYSTEM_CALL(SYS_futex, WORD(&journal->is_closed), FUTEX_WAIT, true, WORD(&PATIENCE));
  }
}

bool presence_is_wanted_outside(const Thread *thread) {
  return is_closed() || thread->home->presence != PRESENCE_INSIDE;
}

bool presence_close_cache(void) {
  if (atomic_exchange(&journal->is_closed, true) && channel_is_heard())
    return false;
  return !atomic_exchange(&is_closed_by_thread, true);
}

void presence_open_cache(void) {
  is_closed_by_thread = false;
  if (atomic_exchange(&journal->is_closed, false))
    SYSTEM_CALL(SYS_futex, WORD(&journal->is_closed), FUTEX_WAKE, INT32_MAX);
}

static bool nudge_all(int pauses) {
  bool is_any_inside = false;
  system_lock();
  for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
    ThreadArea *home = thread->home;
    int number = nudge_begin(home, pauses);
    if (number) {
      siginfo_t info = nudge_for(thread, number);
      SYSTEM_CALL(SYS_rt_tgsigqueueinfo, home->process_id, home->thread_id, number, WORD(&info));
      nudge_end(home, number);
    }
    is_any_inside |= home->presence != PRESENCE_OUTSIDE;
  }
  system_unlock();
  return is_any_inside;
}

bool presence_empty_cache(void) {
  for (int pauses = 0; nudge_all(pauses); pauses++) {
    if (pauses == MOST_PAUSES)
      return false;
    SYSTEM_CALL(SYS_nanosleep, WORD(&(struct timespec){.tv_nsec = PAUSE_NS}));
  }
  return true;
}

void presence_stop_all(Thread *thread) {
  for (presence_leave(thread); !presence_close_cache(); presence_leave(thread))
    presence_enter(thread);
  presence_empty_cache();
}
