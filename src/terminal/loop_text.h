// Loops in the terminal: the table of `report --by loop`, and the outline of `annotate`.
#pragma once
#include "query/loop_marks.h"
#include "query/source_text.h"
#include "terminal/figures.h"

void loop_print_page(Figures *figures, Page page, SourceText *source);

// Leaves out the loops with less than `least_cost`, and prints nothing if there are none at all.
void loop_print_outline(Figures *figures, RowList outline, SourceText *source, int64_t least_cost);

// The brackets beside one row of a listing, `width` levels wide.
Cell loop_marks_cell(Figures *figures, LoopMarks marks, uint32_t width);

// "loop at heat.c:14: 499,000 iterations, 998 each time, 75.0% inclusive"
Str loop_describe(Figures *figures, const Row *row);
