// The tables of `quern report`.
#pragma once
#include "query/breakdown.h"
#include "query/source_text.h"
#include "terminal/figures.h"

// Names the file and what was run, and gives the totals.
void report_print_heading(Figures *figures, const char *path);

// `source` may be null unless the rows are lines.
void report_print_rows(Figures *figures, Breakdown breakdown, RowList rows, SourceText *source);

// Where a function is: its line, or its library.
Cell report_place_cell(Figures *figures, const Row *row);

// For callers or callees.
void report_print_calls(Figures *figures, const char *title, RowList rows);

// Says how many rows a page leaves out, if any.
void report_print_left_out(Figures *figures, Page page);
