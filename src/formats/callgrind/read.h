// Reads the Callgrind format and its subset, Cachegrind's, as Valgrind, Xdebug,
// pprof and the Python and Ruby profilers write them. See docs/file-format.md.
#pragma once
#include "formats/input.h"

bool callgrind_recognize(Str head);
bool callgrind_read(Input *input, Profile *profile, Error *error);
