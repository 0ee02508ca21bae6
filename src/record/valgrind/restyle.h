// Turns a recorded profile into what Valgrind's tools would hold: their events in their order,
// their names for functions, and only the detail that the options ask for.
#pragma once
#include "model/profile.h"
#include "record/valgrind/options.h"

// Afterwards the profile is fit only to be written.
void restyle_profile(Profile *profile, const ValgrindOptions *options);
