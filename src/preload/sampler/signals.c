#include "preload/sampler/signals.h"

#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/outbox.h"
#include "preload/sampler/ticks.h"

#include <errno.h>

enum { KERNEL_MASK_SIZE = 8 };

DECLARE_NEXT(sigaction)
DECLARE_NEXT(pthread_sigmask)
DECLARE_NEXT(signal)
DECLARE_NEXT(__sysv_signal)

static bool is_installed, spares_alternate_stacks;
static struct sigaction programs_action;
static bool handler_seems_to_block[NSIG];
static __thread bool seems_blocked;

static bool program_handles_it(void) {
  return programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
}

static bool keeps_it_unblocked(void) {
  return is_installed && !program_handles_it();
}

// Blocks it in earnest and sends it again, to stay pending as the program expects. Only a thread
// that names itself may pass on who sent a signal.
static void hold_back(const siginfo_t *signal, ucontext_t *context) {
  sigaddset(&context->uc_sigmask, TICK_SIGNAL);
  seems_blocked = false;
  ticks_pause();
  long thread = SYSTEM_CALL(SYS_gettid, 0);
  if (signal->si_code == SI_TKILL)
    SYSTEM_CALL(SYS_rt_tgsigqueueinfo, SYSTEM_CALL(SYS_getpid, 0), thread, TICK_SIGNAL,
                WORD(signal));
  else
    SYSTEM_CALL(SYS_rt_sigqueueinfo, thread, TICK_SIGNAL, WORD(signal));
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
  install_handler(&programs_action);
  is_installed = true;
  signals_adopt_thread(false);
}

bool signals_seem_blocked(void) {
  return seems_blocked;
}

static void set_member(sigset_t *mask, bool is_member) {
  (is_member ? sigaddset : sigdelset)(mask, TICK_SIGNAL);
}

// Changes the calling thread's true mask, and returns whether that blocked the signal before.
static bool change_mask(int how) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, TICK_SIGNAL);
  if (how == SIG_BLOCK)
    ticks_pause();
  next_pthread_sigmask()(how, &only, &before);
  return sigismember(&before, TICK_SIGNAL);
}

void signals_adopt_thread(bool creator_seems_to_block) {
  if (keeps_it_unblocked())
    seems_blocked = change_mask(SIG_UNBLOCK) || creator_seems_to_block;
  else if (creator_seems_to_block)
    change_mask(SIG_BLOCK);
}

static bool handler_must_block(const struct sigaction *action, bool seems_to_block) {
  return (seems_to_block && !keeps_it_unblocked()) ||
         (spares_alternate_stacks && action->sa_flags & SA_ONSTACK);
}

// For the handlers that were set before there was a reason to block the signal.
static void tighten_handlers(void) {
  int error_number = errno; // The C library refuses some numbers.
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (next_sigaction()(number, NULL, &action) != 0 || sigismember(&action.sa_mask, TICK_SIGNAL) ||
        !handler_must_block(&action, handler_seems_to_block[number]))
      continue;
    sigaddset(&action.sa_mask, TICK_SIGNAL);
    next_sigaction()(number, &action, NULL);
  }
  errno = error_number;
}

void signals_spare_alternate_stacks(void) {
  if (!__atomic_exchange_n(&spares_alternate_stacks, true, __ATOMIC_RELAXED))
    tighten_handlers();
}

static void set_programs_action(const struct sigaction *action) {
  bool was_handled = program_handles_it();
  programs_action = *action;
  install_handler(NULL);
  if (was_handled || !program_handles_it())
    return;
  tighten_handlers();
  if (seems_blocked)
    change_mask(SIG_BLOCK);
  seems_blocked = false;
}

// A child of vfork has its own handlers, but shares our account of them.
static void exchange_programs_action(const struct sigaction *action, struct sigaction *previous) {
  struct sigaction before = programs_action;
  if (action && outbox_is_borrowed())
    next_sigaction()(TICK_SIGNAL, action, NULL);
  else if (action)
    set_programs_action(action);
  if (previous)
    *previous = before;
}

static void prepare_mask(int how, sigset_t *mask) {
  bool is_named = sigismember(mask, TICK_SIGNAL), blocks = is_named && how != SIG_UNBLOCK;
  if (!is_named && how != SIG_SETMASK)
    return;
  seems_blocked = blocks && keeps_it_unblocked();
  if (seems_blocked)
    sigdelset(mask, TICK_SIGNAL);
  if (blocks && !seems_blocked)
    ticks_pause();
  else if (how != SIG_BLOCK)
    ticks_resume();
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
  bool seemed_to_block = handler_seems_to_block[number];
  bool seems_to_block = sigismember(&changed.sa_mask, TICK_SIGNAL);
  set_member(&changed.sa_mask, handler_must_block(&changed, seems_to_block));
  if (next_sigaction()(number, action ? &changed : NULL, previous) != 0)
    return -1;
  if (previous)
    set_member(&previous->sa_mask, seemed_to_block);
  if (action && seems_to_block != seemed_to_block && !outbox_is_borrowed())
    handler_seems_to_block[number] = seems_to_block;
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
    changed = *mask;
    mask = &changed;
    prepare_mask(how, &changed);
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
