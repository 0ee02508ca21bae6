// What happens where a program runs into something that could not be translated.
#pragma once
#include "translator/guest/thread.h"

// Raises the signal that the processor would for the thread's `pc`, or gives up on
// an instruction that it would have run. Needs the lock.
void bad_code_reached(Thread *thread, BlockId block);
