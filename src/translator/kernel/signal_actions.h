// The program's signal actions. The kernel has our handler in place of each of its
// handlers, and for the signals that would kill it, so that its last counts are exact.
#pragma once
#include "translator/guest/thread.h"

// Both return the process's actions: those that it inherited, or in a forked child
// those of the thread that forked.
SignalActions *signal_actions_init(void);
SignalActions *signal_actions_adopt(const SignalActions *actions);

int64_t signal_actions_change(Thread *thread, const SystemCall *call);

// Tells the kernel what to do for a signal, given the program's action.
void signal_actions_install(int number, const SignalAction *action);

// Gives the kernel the program's own SIG_DFL or SIG_IGN, until the next install.
void signal_actions_expose(int number, const SignalAction *action);

static inline bool action_has_handler(const SignalAction *action) {
  return action->handler != WORD(SIG_DFL) && action->handler != WORD(SIG_IGN);
}
