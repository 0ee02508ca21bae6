// What a thread noted for the findings: its busy loops at several moments, and its reads and
// writes.
#pragma once
#include "record/count/harvest_state.h"

// Comes after the blocks, which give the thread's total.
void harvest_evidence(Harvest *harvest);
