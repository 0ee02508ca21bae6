// Whether counting may clobber the arithmetic flags, which makes it much shorter. Needs the lock.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Says false only if the code at `address` overwrites every flag before it reads one,
// and before anything that could fault and show them to a handler.
bool flags_live_at(uint64_t address);

// Until this is called, a fault ends the program and so shows nothing. Asks for a flush of the
// code so far, if there is any.
void liveness_expect_fault_handler(void);
