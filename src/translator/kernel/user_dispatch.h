// PR_SET_SYSCALL_USER_DISPATCH, with which a program has its system calls raise
// SIGSYS. The kernel would judge ours by their address too, so it is done here.
#pragma once
#include "translator/guest/thread.h"

int64_t user_dispatch_change(Thread *thread, const SystemCall *call);

// Says whether the program diverts the call that ends at the thread's `pc`.
bool user_dispatch_diverts(const Thread *thread);

// Returns false, having done nothing, if a signal is pending.
bool user_dispatch_raise(Thread *thread);
