// The counts and inclusive costs of calls. Those still open are closed where the thread stopped.
#pragma once
#include "record/count/harvest_state.h"

// Comes after the blocks, which give the thread's total.
void harvest_calls(Harvest *harvest);
