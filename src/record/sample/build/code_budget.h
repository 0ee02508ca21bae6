// Machine code would be most of a sampled profile: one sample can bring in a function of many
// kilobytes. What is left out here is read from its file on demand, if that is still the same
// build.
#pragma once
#include "model/profile.h"

// Keeps the code of each function that has 1% of an event, or has cost and is the user's own. Other
// functions, the user's and the costlier first, get some bytes for each sample.
void code_budget_apply(Profile *profile);
