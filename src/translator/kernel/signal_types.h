// Signals as the kernel's interface has them, which differs from libc's.
#pragma once
#include <signal.h>
#include <stdint.h>

typedef uint64_t SignalMask;
enum { LAST_SIGNAL = 64, LAST_FAULT_SIGNAL = SIGSEGV };

#define SIGNAL_BIT(number) ((SignalMask)1 << ((number)-1))
#define ALL_SIGNALS (~(SignalMask)0)
#define FAULT_SIGNALS                                                                              \
  (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |            \
   SIGNAL_BIT(SIGTRAP))
#define HARMLESS_BY_DEFAULT                                                                        \
  (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH) |         \
   SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

enum { ACTION_HAS_RESTORER = 0x04000000 };

typedef struct {
  uint64_t handler, flags, restorer;
  SignalMask mask;
} SignalAction;

typedef struct {
  SignalAction of[LAST_SIGNAL + 1];
} SignalActions;

// A signal that has been caught and is not yet the program's. Others wait meanwhile.
typedef struct {
  volatile int32_t number;
  siginfo_t info;
  SignalMask mask;           // The program's, to which its handler returns.
  SignalMask mask_in_effect; // Differs within sigsuspend and its relatives.
  uint64_t error_code, trap_number, fault_address;
  uint32_t resume_flag;
  uint32_t is_fault;
} PendingSignal;

// Signals that cannot be held off, and were sent while the others were.
typedef struct {
  _Atomic SignalMask numbers;
  siginfo_t of[LAST_FAULT_SIGNAL + 1];
} PostponedSignals;
