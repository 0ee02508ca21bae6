// Adds what one thread ran to the tally.
#pragma once
#include "record/count/process.h"

// Frames that are still open are closed where the thread stopped.
void harvest_thread(Process *process, const ThreadArea *area, bool is_cut_short,
                    Recording *recording);
