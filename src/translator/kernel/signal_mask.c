#include "translator/kernel/signal_mask.h"

// The kernel does not say whom a signal was for, but only kill() leaves this code.
static void send_again(const siginfo_t *info) {
  if (info->si_code == SI_USER)
    SYSTEM_CALL(SYS_rt_sigqueueinfo, SYSTEM_CALL(SYS_gettid, 0), info->si_signo, WORD(info));
  else
    signal_send_to_self(info);
}

static void send_postponed(Thread *thread) {
  for (SignalMask left = atomic_exchange(&thread->postponed.numbers, 0); left; left &= left - 1)
    send_again(&thread->postponed.of[__builtin_ffsll((long long)left)]);
}

void signal_mask_set(SignalMask mask) {
  SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, WORD(&mask), 0, sizeof mask);
  Thread *thread = thread_current();
  if (mask == ALL_SIGNALS && thread)
    send_postponed(thread);
}

bool signal_mask_hold(Thread *thread, SignalMask *program_mask) {
  SignalMask held = HELD_SIGNALS;
  SystemCall call = {SYS_rt_sigprocmask,
                     {SIG_SETMASK, WORD(&held), WORD(program_mask), sizeof held}};
  thread->is_holding_signals = true;
  return switch_system_call(&call, thread) == 0;
}

void signal_mask_release(Thread *thread, SignalMask program_mask) {
  thread->is_holding_signals = true;
  thread->pending.number = 0;
  thread->may_block_faults = program_mask & FAULT_SIGNALS;
  // Back among the other signals that wait, they come in the kernel's order.
  if (thread->postponed.numbers) {
    signal_mask_set(ALL_SIGNALS);
    thread->is_holding_signals = false;
  }
  signal_mask_set(program_mask);
  thread->is_holding_signals = false;
  send_postponed(thread);
}

void signal_mask_postpone(Thread *thread, const siginfo_t *info) {
  thread->postponed.of[info->si_signo] = *info;
  thread->postponed.numbers |= SIGNAL_BIT(info->si_signo);
}

size_t signal_mask_copy(void *to, const void *from, size_t size) {
  Thread *thread = thread_current();
  SignalMask mask;
  // Elsewhere a bad address is the program's own fault, and fatal natively too.
  bool is_in_system_call = thread && thread->area->is_settled;
  bool has_opened = is_in_system_call && thread->may_block_faults && !thread->is_holding_signals &&
                    signal_mask_hold(thread, &mask);
  size_t left = switch_copy(to, from, size);
  if (has_opened)
    signal_mask_release(thread, mask);
  return left;
}

void signal_send_to_self(const siginfo_t *info) {
  SYSTEM_CALL(SYS_rt_tgsigqueueinfo, SYSTEM_CALL(SYS_getpid, 0), SYSTEM_CALL(SYS_gettid, 0),
              info->si_signo, WORD(info));
}
