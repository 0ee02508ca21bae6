// What a recorder says after a run: the total, the top functions, the hottest line of the
// user's own code, where threads wait, any warnings, and what to type next.
#pragma once
#include "model/profile.h"

#include <stdio.h>

// `path` is where the profile was saved. Its sources should be embedded by now.
// Adds estimated cycles to the events of a simulation.
void summary_print(Profile *profile, const char *path, FILE *stream);
