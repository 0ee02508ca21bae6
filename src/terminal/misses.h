// Misses and their rates, beside the costs of a simulation.
#pragma once
#include "terminal/figures.h"

enum { MISS_COLUMNS = 4 };

// These two fill MISS_COLUMNS places, which stay empty unless a derived event is shown.
void misses_fill_columns(TextColumn *columns);
void misses_fill_cells(Figures *figures, const int64_t *values, Cell *cells);

// A line for each cache and for the branches, if the profile has their events.
void misses_print_totals(Figures *figures);
