// Whether counting may clobber the arithmetic flags, which makes it much shorter.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Says false only if the code at `address` overwrites every flag before it reads
// one. Needs the lock.
bool flags_live_at(uint64_t address);

// From now on, flags are also live at any instruction that could fault, since a
// handler would see them. Returns whether that is news.
bool liveness_mind_faults(void);
