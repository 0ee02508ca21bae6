// The suffixes with which compilers name their copies of a function, such as ".isra.0".
#pragma once
#include "base/str.h"

// Suffixes that mark other code, such as "._omp_fn.0", stay.
Str clone_suffix_drop(Str symbol);

// "f" of "f.cold", "f.cold.3" and "f(int) [clone .cold]", which are parts of f. Other names stay.
Str clone_suffix_drop_cold(Str name);
