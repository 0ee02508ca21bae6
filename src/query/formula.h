// Derived events as users write them: "Misses = D1mr + D1mw", "Cycles = Ir + 10 * Misses" or
// "Rate = 100 * Misses / (Dr + Dw)". Factors are whole numbers, and a division comes last.
#pragma once
#include "analysis/measure.h"
#include "base/error.h"

typedef VEC(Measure) Measures;

// Appends the measure that `definition` describes, in terms of those that are there. `totals`
// is by event, and tells whether the result would fit in 64 bits.
bool formula_define(Arena *arena, Str definition, const int64_t *totals, Measures *measures,
                    Error *error);

// Returns null if there is none of that name.
const Measure *formula_find(const Measures *measures, Str name);
