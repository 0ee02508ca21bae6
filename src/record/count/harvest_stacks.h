// Adds a thread's calling-context tree to the profile. Needs the harvest's total.
#pragma once
#include "record/count/harvest_state.h"

void harvest_stacks(Harvest *harvest);
