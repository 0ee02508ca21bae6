#include "preload/sampler/signals.h"

#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/ticks.h"

#include <errno.h>

enum { KERNEL_MASK_SIZE = 8 };

DECLARE_NEXT(sigaction)
DECLARE_NEXT(pthread_sigmask)
DECLARE_NEXT(signal)
DECLARE_NEXT(__sysv_signal)

static bool is_installed;
static struct sigaction programs_action;
static bool handler_seems_to_block[NSIG];
static __thread bool seems_blocked;

static bool program_handles_it(void) {
  return programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
}

static bool keeps_it_unblocked(void) {
  return is_installed && !program_handles_it();
}

// Sends it again, to stay pending as the program expects.
static void hold_back(const siginfo_t *signal, ucontext_t *context) {
  sigaddset(&context->uc_sigmask, TICK_SIGNAL);
  long process = SYSTEM_CALL(SYS_getpid, 0);
  if (signal->si_code == SI_TKILL)
    SYSTEM_CALL(SYS_tgkill, process, SYSTEM_CALL(SYS_gettid, 0), TICK_SIGNAL);
  else
    SYSTEM_CALL(SYS_kill, process, TICK_SIGNAL);
}

static void call_program(siginfo_t *signal, ucontext_t *context) {
  struct sigaction action = programs_action;
  if (action.sa_flags & SA_RESETHAND)
    programs_action.sa_handler = SIG_DFL;
  sigorset(&action.sa_mask, &action.sa_mask, &context->uc_sigmask);
  if (!(action.sa_flags & SA_NODEFER))
    sigaddset(&action.sa_mask, TICK_SIGNAL);
  SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, WORD(&action.sa_mask), 0, KERNEL_MASK_SIZE);
  action.sa_sigaction(TICK_SIGNAL, signal, context);
}

static void handle(int number, siginfo_t *signal, void *context) {
  (void)number;
  if (ticks_handle(signal, context))
    return;
  if (seems_blocked)
    hold_back(signal, context);
  else if (program_handles_it())
    call_program(signal, context);
}

// All signals wait meanwhile: the program's handlers must not find themselves on our stack.
static void install_handler(struct sigaction *previous) {
  int restart = program_handles_it() ? programs_action.sa_flags & SA_RESTART : SA_RESTART;
  struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | restart};
  sigfillset(&ours.sa_mask);
  next_sigaction()(TICK_SIGNAL, &ours, previous);
}

void signals_install(void) {
  next_signal();
  next___sysv_signal();
  install_handler(&programs_action);
  is_installed = true;
  signals_adopt_thread(false);
}

bool signals_seem_blocked(void) {
  return seems_blocked;
}

void signals_adopt_thread(bool creator_seems_to_block) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, TICK_SIGNAL);
  if (keeps_it_unblocked()) {
    next_pthread_sigmask()(SIG_UNBLOCK, &only, &before);
    seems_blocked = creator_seems_to_block || sigismember(&before, TICK_SIGNAL);
  } else if (creator_seems_to_block) {
    next_pthread_sigmask()(SIG_BLOCK, &only, NULL);
  }
}

static void exchange_programs_action(const struct sigaction *action, struct sigaction *previous) {
  struct sigaction before = programs_action;
  if (action) {
    programs_action = *action;
    install_handler(NULL);
  }
  if (previous)
    *previous = before;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  if (!is_installed || number <= 0 || number >= NSIG)
    return next_sigaction()(number, action, previous);
  if (number == TICK_SIGNAL) {
    exchange_programs_action(action, previous);
    return 0;
  }
  struct sigaction changed = action ? *action : (struct sigaction){0};
  bool blocks = keeps_it_unblocked() && sigismember(&changed.sa_mask, TICK_SIGNAL);
  if (blocks)
    sigdelset(&changed.sa_mask, TICK_SIGNAL);
  if (next_sigaction()(number, action ? &changed : NULL, previous) != 0)
    return -1;
  if (previous && handler_seems_to_block[number])
    sigaddset(&previous->sa_mask, TICK_SIGNAL);
  if (action)
    handler_seems_to_block[number] = blocks;
  return 0;
}

static sighandler_t exchange_handler(sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  exchange_programs_action(&action, &action);
  return action.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
  return is_installed && number == TICK_SIGNAL ? exchange_handler(handler, SA_RESTART)
                                               : next_signal()(number, handler);
}

// What `signal` means in a program that is compiled as strict ISO C.
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return is_installed && number == TICK_SIGNAL
             ? exchange_handler(handler, (int)SA_RESETHAND | SA_NODEFER)
             : next___sysv_signal()(number, handler);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *mask, sigset_t *previous) {
  bool seemed_blocked = seems_blocked;
  sigset_t changed;
  if (mask && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK)) {
    bool is_named = sigismember(mask, TICK_SIGNAL);
    if (is_named || how == SIG_SETMASK)
      seems_blocked = is_named && how != SIG_UNBLOCK && keeps_it_unblocked();
    if (is_named && seems_blocked) {
      changed = *mask;
      sigdelset(&changed, TICK_SIGNAL);
      mask = &changed;
    }
  }
  int failure = next_pthread_sigmask()(how, mask, previous);
  if (!failure && previous && seemed_blocked)
    sigaddset(previous, TICK_SIGNAL);
  return failure;
}

EXPORTED int sigprocmask(int how, const sigset_t *mask, sigset_t *previous) {
  int failure = pthread_sigmask(how, mask, previous);
  if (failure)
    errno = failure;
  return failure ? -1 : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
