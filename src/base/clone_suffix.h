// The suffixes with which compilers name their copies of a function, such as ".isra.0".
#pragma once
#include "base/str.h"

// Suffixes that mark other code, such as "._omp_fn.0", stay.
Str clone_suffix_drop(Str symbol);
