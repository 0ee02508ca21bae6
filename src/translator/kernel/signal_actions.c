#include "translator/kernel/signal_actions.h"

#include "translator/cache/flush.h"
#include "translator/cache/liveness.h"
#include "translator/guest/memory.h"
#include "translator/kernel/signal_catch.h"

#include <errno.h>

static const SignalMask UNCATCHABLE = SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP);

// The kernel drops the rest, so that a program can probe for them.
enum { ACTION_EXPOSES_TAG_BITS = 0x800 };
static const uint64_t KNOWN_FLAGS = SA_NOCLDSTOP | SA_NOCLDWAIT | SA_SIGINFO | SA_ONSTACK |
                                    SA_RESTART | SA_NODEFER | SA_RESETHAND | ACTION_HAS_RESTORER |
                                    ACTION_EXPOSES_TAG_BITS;

static SignalActions process_actions;

static bool is_caught(int number, const SignalAction *action) {
  if (SIGNAL_BIT(number) & UNCATCHABLE)
    return false;
  // Stepping needs SIGTRAP, whatever the program thinks of it.
  if (action_has_handler(action) || number == SIGTRAP)
    return true;
  return action->handler == WORD(SIG_DFL) && !(SIGNAL_BIT(number) & HARMLESS_BY_DEFAULT);
}

void signal_actions_expose(int number, const SignalAction *action) {
  SYSTEM_CALL(SYS_rt_sigaction, number, WORD(action), 0, sizeof(SignalMask));
}

void signal_actions_install(int number, const SignalAction *action) {
  uint64_t kept = action_has_handler(action)
                      ? action->flags & (SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT)
                      : SA_RESTART;
  SignalAction ours = {WORD(signal_catch), kept | SA_SIGINFO | SA_ONSTACK | ACTION_HAS_RESTORER,
                       WORD(switch_return_from_signal), ALL_SIGNALS};
  signal_actions_expose(number, is_caught(number, action) ? &ours : action);
}

SignalActions *signal_actions_init(void) {
  SignalActions *actions = &process_actions;
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    SYSTEM_CALL(SYS_rt_sigaction, number, 0, WORD(&actions->of[number]), sizeof(SignalMask));
    if (is_caught(number, &actions->of[number]))
      signal_actions_install(number, &actions->of[number]);
  }
  return actions;
}

SignalActions *signal_actions_adopt(const SignalActions *actions) {
  process_actions = *actions;
  return &process_actions;
}

static void keep_flags_at_faults(void) {
  system_lock();
  liveness_expect_fault_handler();
  bool is_flush_due = flush_is_due();
  system_unlock();
  if (is_flush_due)
    flush_run();
}

int64_t signal_actions_change(Thread *thread, const SystemCall *call) {
  int number = (int)call->arguments[0];
  uint64_t new_address = call->arguments[1];
  uint64_t old_address = call->arguments[2];
  SignalAction action;
  if (call->arguments[3] != sizeof(SignalMask))
    return -EINVAL;
  if (new_address && !guest_read(&action, new_address, sizeof action))
    return -EFAULT;
  if (number < 1 || number > LAST_SIGNAL || (new_address && SIGNAL_BIT(number) & UNCATCHABLE))
    return -EINVAL;

  if (new_address && action_has_handler(&action) && SIGNAL_BIT(number) & FAULT_SIGNALS)
    keep_flags_at_faults();
  system_lock();
  SignalAction old = thread->actions->of[number];
  if (new_address) {
    action.mask &= ~UNCATCHABLE;
    action.flags &= KNOWN_FLAGS;
    thread->actions->of[number] = action;
    signal_actions_install(number, &action);
  }
  system_unlock();
  return old_address && !guest_write(old_address, &old, sizeof old) ? -EFAULT : 0;
}
