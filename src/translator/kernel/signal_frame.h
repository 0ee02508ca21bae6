// Does for the program what the kernel does for a native one: builds the frame on
// which its handler runs, and takes it down again.
#pragma once
#include "translator/guest/thread.h"

// Where a context keeps each Register.
extern const uint8_t SIGNAL_CONTEXT_INDEX[REGISTER_COUNT];

// Acts on the pending signal, with the thread at its `pc`.
void signal_deliver(Thread *thread);

// rt_sigreturn. Returns false, having done nothing, if a signal is pending.
bool signal_return(Thread *thread);

// sigaltstack, which the kernel must not see: ours is in its place.
int64_t signal_stack_change(Thread *thread, const SystemCall *call);

// Says whether an address is on the alternate stack, or on one that disarmed itself for a handler.
bool signal_stack_holds(const Thread *thread, uint64_t address);
