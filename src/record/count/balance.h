// Brings each function's inclusive cost in each thread between its self cost and the thread's
// total. It can stray where a thread was killed between two counters, or is an estimate.
#pragma once
#include "model/profile.h"

void balance_inclusive_costs(Profile *profile, EventId event);
