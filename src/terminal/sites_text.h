// The allocation sites of a heap profile, on the terminal.
#pragma once
#include "query/source_text.h"
#include "terminal/figures.h"

// The columns that end each table of sites, and a row's cells for them.
enum { SITE_COLUMNS = 3 };
void sites_fill_columns(TextColumn *columns, const char *title);
void sites_fill_cells(Figures *figures, const Row *row, SourceText *source, Cell *cells);

// For `report --by site`.
void sites_print_page(Figures *figures, Page page, SourceText *source);

// The largest leaks that are not suppressed, after an empty line; or nothing.
void sites_print_leaks(Figures *figures, SourceText *source);

// Likewise the sites that allocate most often, but for known leaks. Returns the function of the
// first.
Str sites_print_busiest(Figures *figures, SourceText *source);
