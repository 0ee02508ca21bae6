// Tells the user how to get the names or lines that an object lacks.
#pragma once
#include "base/str.h"

#include <stdint.h>

// `flags` are the object's. Returns a clause such as "rebuild it with -g", or the
// empty string if nothing is lacking or nothing would help.
Str debug_advice(Arena *arena, const char *path, uint32_t flags, bool is_stripped);
