// The kernel's mask is the program's own, except while the translator holds
// signals off. Faults stay open even then, since reading the program's memory and
// stepping depend on them.
#pragma once
#include "translator/guest/thread.h"

#define HELD_SIGNALS (~FAULT_SIGNALS)

// With ALL_SIGNALS, those that were postponed go back to wait in the kernel.
void signal_mask_set(SignalMask mask);

// Returns false, and does nothing, if a signal is pending already.
bool signal_mask_hold(Thread *thread, SignalMask *program_mask);

// Ends a hold, or the wait for a pending signal, which is then forgotten.
void signal_mask_release(Thread *thread, SignalMask program_mask);

// Keeps one of the FAULT_SIGNALS, which someone sent during a hold, until its end.
void signal_mask_postpone(Thread *thread, const siginfo_t *info);

// Like switch_copy, whose fault would be fatal if the program had it blocked.
size_t signal_mask_copy(void *to, const void *from, size_t size);

void signal_send_to_self(const siginfo_t *info);
