// Works out what one thread ran from its counters, and adds that to the tally.
//
// Only ways out of blocks are counted. An instruction ran as often as its block
// was left after it, and the uncounted edge into a block was taken as often as the
// block was left, less its counted entries.
#pragma once
#include "record/count/process.h"

// Frames that are still open are closed where the thread stopped.
void harvest_thread(Process *process, const ThreadArea *area, bool is_cut_short,
                    Recording *recording);
