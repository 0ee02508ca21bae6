// Patterns that users type: `*` stands for any text and `?` for any byte. Brackets mean
// themselves, since names such as "operator[]" are full of them.
#pragma once
#include "base/str.h"

bool pattern_has_wildcards(Str pattern);

// Whether the pattern covers the whole text.
bool pattern_matches(Str pattern, Str text);

// Whether the text contains the pattern as typed, or else is covered by it.
bool pattern_finds(Str pattern, Str text);

// For a search as one types: whether any part of the text fits, whatever the case of its letters.
bool pattern_searches(Str pattern, Str text);
