// Shares the tick's signal with the program, which sees its own handler and its own masks.
//
// Unless the program handles that signal, it is never truly blocked: a thread that blocks
// everything is still sampled, and no tick is pending when ppoll or sigwait could notice it.
#pragma once
#include <stdbool.h>

void signals_install(void);

// From now on, no tick comes while a handler runs that asked for an alternate stack.
void signals_spare_alternate_stacks(void);

// Whether the calling thread believes that it blocks the signal.
bool signals_seem_blocked(void);

// For a new thread.
void signals_adopt_thread(bool creator_seems_to_block);
