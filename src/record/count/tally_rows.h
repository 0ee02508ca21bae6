// Turns a finished tally into the profile's locations, costs, calls and jumps.
#pragma once
#include "record/count/tally.h"

// Each function's locations come out together, in order of address.
void tally_write_rows(Tally *tally);
