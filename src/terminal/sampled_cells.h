// What stands beside a sampled cost: its error, the times on and off the CPU, and counters' rates.
// Cells stay empty where there is nothing to say, and an empty column is not printed.
#pragma once
#include "terminal/figures.h"

enum { SAMPLED_ERROR, SAMPLED_CPU, SAMPLED_OFF_CPU, SAMPLED_RATES, MOST_RATE_COLUMNS = 4 };
enum { SAMPLED_COLUMNS = SAMPLED_RATES + MOST_RATE_COLUMNS };

typedef enum {
  WITH_ERROR = 1 << 0,
  WITH_CPU = 1 << 1, // Neither time is repeated where it is the cost itself.
  WITH_OFF_CPU = 1 << 2,
  WITH_RATES = 1 << 3,
  WITH_TIMES = WITH_CPU | WITH_OFF_CPU,
} SampledCells;

// These two fill SAMPLED_COLUMNS places.
void sampled_fill_columns(Figures *figures, TextColumn *columns);
void sampled_fill_cells(Figures *figures, const int64_t *values, unsigned wanted, Cell *cells);

// "±3.1%" of the total, or nothing if that is not worth showing.
Str sampled_error(Figures *figures, const int64_t *values);

// A line for each rate that the profile's counters give.
void sampled_print_rates(Figures *figures);
