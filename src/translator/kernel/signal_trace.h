// A program that sets the trap flag, as a watchpoint made with mprotect does, gets SIGTRAP
// after each instruction. The first trap within a translation makes that signal pending, and
// the thread then runs on to its next whole state, as for any other signal.
#pragma once
#include "translator/guest/thread.h"

static inline bool signal_is_trace(const siginfo_t *info) {
  return info->si_signo == SIGTRAP && info->si_code == TRAP_TRACE;
}

// Says whether a trap at `pc` came on the way into the cache, before the program's instruction.
bool signal_trace_is_early(const Thread *thread, uint64_t pc);

// Forgets a pending trap. None follows a system call, or an instruction that cannot be fetched.
void signal_trace_drop(Thread *thread);
