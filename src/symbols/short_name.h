// Turns a demangled name into what a person would say. Works on text alone, so
// that names in other tools' files come out like our own.
#pragma once
#include "base/arena.h"
#include "base/str.h"

// Drops the return type, parameters, ABI tags, Rust hash and clone suffixes, and shortens long
// template arguments. Text that is no such name, such as "(below main)", comes back as it is.
// The result lives in `arena` or is a part of `full_name`.
Str short_name(Arena *arena, Str full_name);

// Drops the "::h0123456789abcdef" that ends a name in Rust's older scheme.
Str short_name_drop_rust_hash(Str name);
