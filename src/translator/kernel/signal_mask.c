#include "translator/kernel/signal_mask.h"

void signal_mask_set(SignalMask mask) {
  SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, WORD(&mask), 0, sizeof mask);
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
  signal_mask_set(program_mask);
  thread->is_holding_signals = false;
  if (thread->postponed.si_signo) {
    siginfo_t info = thread->postponed;
    thread->postponed.si_signo = 0;
    signal_send_to_self(&info);
  }
}

void signal_send_to_self(const siginfo_t *info) {
  SYSTEM_CALL(SYS_rt_tgsigqueueinfo, SYSTEM_CALL(SYS_getpid, 0), SYSTEM_CALL(SYS_gettid, 0),
              info->si_signo, WORD(info));
}
