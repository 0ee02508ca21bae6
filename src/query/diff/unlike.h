// The ways in which two profiles were recorded differently, so that figures may differ for that.
#pragma once
#include "query/diff/comparison.h"

typedef VEC(Str) Remarks;

// Appends a sentence for each. `names` are the two files', for their own warnings.
void unlike_describe(const Comparison *comparison, const char *const names[SIDE_COUNT],
                     Remarks *remarks);
