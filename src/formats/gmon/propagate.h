// Estimates what calls cost from their counts, by the method of gprof's paper (Graham, Kessler and
// McKusick, 1982): a function's time goes to its callers in proportion, and a cycle counts as one.
#pragma once
#include "model/profile.h"

// Sets the values of all calls. No sum over a function's or a cycle's callers exceeds the total.
void gmon_propagate(Profile *profile);
