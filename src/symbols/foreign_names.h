// The names of a function that another profiler's file gives, in whatever language.
#pragma once
#include "symbols/demangle.h"

// Demangles a symbol, and shortens what is plainly C, C++ or Rust. Any other text is both names.
FunctionNames foreign_names(Arena *arena, Str text);
