// Compresses bytes for readers that know only gzip, such as browsers and pprof.
#pragma once
#include "base/str.h"

Str gzip_compress(Arena *arena, Str bytes);
