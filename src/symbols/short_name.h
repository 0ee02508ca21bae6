// Turns a demangled name into what a person would say. Works on text alone, so
// that names in other tools' files come out like our own.
#pragma once
#include "base/arena.h"
#include "base/str.h"

// The result lives in `arena` or is a part of `full_name`.
Str short_name(Arena *arena, Str full_name);

// Drops suffixes that mark a compiler's copy of a function, such as ".isra.0".
// Those that mark other code, such as "._omp_fn.0", stay.
Str short_name_without_clones(Str symbol);
