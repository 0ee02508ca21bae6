// Costs, counts and places as they are shown, for one event of one graph.
#pragma once
#include "query/rows.h"
#include "terminal/text_table.h"

// Set the first three and zero the rest.
typedef struct {
  Terminal *terminal;
  const Graph *graph;
  EventId event;
  bool showed_estimate;
} Figures;

// The fraction of the event's total, or 0 if there is no total.
double figures_share(const Figures *figures, int64_t cost);

// "45.2%", or "~45.2%" for an estimate.
Str figures_percent(Figures *figures, int64_t cost, bool is_estimate);

// "1,234,567  45.2%", coloured by its share, and in brief "45.2%".
Cell figures_cost(Figures *figures, const int64_t *values, bool is_estimate);

// "1,234,567", and in brief "1.23M". Empty for CALLS_UNKNOWN.
Cell figures_count(Figures *figures, int64_t count);

// "1,234,567 instructions (Ir)"
Str figures_total(Figures *figures, EventId id);

// "index.cpp:42", or "libc.so.6" for a row with no file.
Str figures_place(Figures *figures, const Row *row);

// "1 call", "2,000 calls"
Str figures_plural(Figures *figures, int64_t count, const char *noun);

// Explains the mark on estimates, if any was shown.
void figures_print_legend(const Figures *figures);
