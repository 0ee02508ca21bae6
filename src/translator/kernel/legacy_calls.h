// The 32-bit system calls that a 64-bit program can make with `int $0x80`. Those whose
// arguments mean the same in both interfaces are carried out as their 64-bit twins.
#pragma once
#include "translator/guest/thread.h"

// Says whether the call that ends at the thread's `pc` is one, and if so rewrites `call`.
// Gives up on a call that has no twin.
bool legacy_calls_convert(const Thread *thread, SystemCall *call);
