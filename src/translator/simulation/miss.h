// Counts misses. It runs beside the program's vector registers and direction flag, so it calls
// nothing that is built without that in mind.
#pragma once
#include "translator/simulation/steps.h"

// Counts a miss of the first level, and goes on to the last.
void miss_note(ThreadArea *area, const Probe *probe, uint64_t address, uint64_t size);

// From switch_replay, with what the failed lookup left in rax among the simulator's values. Settles
// the usual miss, of one line, without reading its probe. Otherwise it gives no code to go on at.
Resumption miss_settle(ThreadArea *area, const Steps *steps, uint64_t rdx, uint64_t rcx);
