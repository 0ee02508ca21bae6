// Makes each function's self cost in a thread's stacks equal to that in its `costs`.
//
// They differ a little where a thread was stopped within a counting sequence, or read while it ran.
#pragma once
#include "model/profile.h"

// Returns by how many instructions they differed.
int64_t balance_stacks(Profile *profile);
