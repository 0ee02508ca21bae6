// Keeps each thread supplied with an alternate stack on which a tick fits. The program sees only
// its own, and has that one if it is large enough.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Both are for the calling thread. The second returns false if the memory is still in use.
void signal_stack_lend(void *memory, size_t size);
bool signal_stack_take_back(void);
