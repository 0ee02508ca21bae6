// Times and sizes as people read them: "1.25 s", "340 ms", "1.50 KiB". They are rounded, so they
// are for showing and never for files.
#pragma once
#include "base/arena.h"
#include "base/decimal.h"
#include "base/str.h"

// Whether it is a unit of time, bytes or energy, however a profiler spells it.
bool amount_has_scale(Str unit);

// Whether two spellings are of one unit. pprof's "count" fits any but a time or a size.
bool amount_units_agree(Str a, Str b);

// The nanoseconds in a unit of time, and 0 for any other.
int64_t amount_unit_ns(Str unit);

// `value` is divided by ten to the power `decimals`. In any other unit it is exact and bare, as
// from decimal_grouped().
Decimal amount_text(int64_t value, uint32_t decimals, Str unit);

// "1.50 KiB", or "0 B".
Str amount_bytes(Arena *arena, int64_t bytes);
