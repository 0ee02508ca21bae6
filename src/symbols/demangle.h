// The names of a function, from its symbol: C, C++, Rust (both schemes) or D.
// Results live in `arena` or are parts of the argument, and need not end in NUL.
#pragma once
#include "base/arena.h"
#include "base/str.h"

typedef struct {
  Str name;      // "Index::add"
  Str full_name; // "Index::add(std::string const&) [clone .isra.0]"
} FunctionNames;

// A symbol that is not mangled is its own full name. A version ("@@GLIBC_2.2.5") is dropped.
FunctionNames demangle_symbol(Arena *arena, Str symbol);

// GNAT's "shop__add" is "shop.add". Only DWARF can tell that a name is one of these.
FunctionNames demangle_ada(Arena *arena, const char *encoded);
