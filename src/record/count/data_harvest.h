// Turns the misses that threads charged to owners into the profile's data.
#pragma once
#include "record/count/recording.h"

void data_harvest_thread(Recording *recording, const ThreadArea *area, ThreadId thread);

// While the session lasts, and after the last thread: takes how much each site allocated.
void data_harvest_sizes(Recording *recording);

// A thread that is killed or still running may have counted a miss for its instruction and not
// for its data, or the other way round. This makes the two agree.
void data_balance(Profile *profile, uint32_t events);
