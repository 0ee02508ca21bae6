// The listings of `quern annotate`.
#pragma once
#include "query/annotation.h"
#include "terminal/figures.h"

// Prints the scope's own lines with what they call, then the costliest of those inlined into
// them, at most `top`. `loops` is the scope's outline.
void annotate_print_source(Figures *figures, Annotation annotation, RowList loops,
                           SourceText *source, size_t top);

// "-> strcat, 2,000 calls"
Str annotate_describe_call(Figures *figures, const Row *call);

// Like figures_cost(), but blank for no cost, so that the eye finds the lines that have some.
Cell annotate_cost(Figures *figures, const int64_t *values, bool is_estimate);
