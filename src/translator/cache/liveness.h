// Whether counting may clobber the arithmetic flags, which makes it much shorter.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Says false only if the code at `address` overwrites every flag before it reads one,
// and before anything that could fault and show them to a handler. Needs the lock.
bool flags_live_at(uint64_t address);
