// The parts of names and paths that tables show and that users type.
#pragma once
#include "model/profile.h"

#define NAME_UNKNOWN STR("(unknown)")
#define NAME_NO_CLASS STR("(no class)")

// The text of `id`, or NAME_UNKNOWN if it is empty.
Str name_or_unknown(const Profile *profile, StringId id);

// "std::vector<int>" of "std::vector<int>::push_back". Empty for a free function.
Str name_class(Str name);

// "push_back" of the same.
Str name_member(Str name);

// "std::vector::push_back" of the same, with `filler` in place of "<int>". The result is `name`
// or lives in `arena`.
Str name_replace_templates(Arena *arena, Str name, Str filler);

// "Parser::next" of Rust's "<Parser as Iterator>::next". The result is `name` or lives in `arena`.
Str name_without_trait(Arena *arena, Str name);

// The last component of a path.
Str name_of_path(Str path);

// "make" of "/usr/bin/make -j2".
Str name_of_program(Str command);
