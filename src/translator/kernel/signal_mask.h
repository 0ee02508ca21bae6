// The kernel's mask is the program's own, except while the translator holds
// signals off. Faults stay open even then, since reading the program's memory and
// stepping depend on them.
#pragma once
#include "translator/guest/thread.h"

#define HELD_SIGNALS (~FAULT_SIGNALS)

void signal_mask_set(SignalMask mask);

// Returns false, and does nothing, if a signal is pending already.
bool signal_mask_hold(Thread *thread, SignalMask *program_mask);

// Ends a hold, or the wait for a pending signal, which is then forgotten.
void signal_mask_release(Thread *thread, SignalMask program_mask);

void signal_send_to_self(const siginfo_t *info);
