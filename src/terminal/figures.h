// Costs, counts and places as they are shown, for one event of one graph.
#pragma once
#include "query/counter_rates.h"
#include "query/derived.h"
#include "query/rows.h"
#include "terminal/text_table.h"

// Set the first three and zero the rest.
typedef struct {
  Terminal *terminal;
  const Graph *graph;
  EventId event;
  bool showed_estimate, showed_rates, showed_error;
  Measures measures; // These two are made when they are first wanted, in the terminal's arena.
  Rates rates;
} Figures;

// The recorded events, and then the derived ones.
const Measures *figures_measures(Figures *figures);

// Null if there is none of that name.
const Measure *figures_measure(Figures *figures, const char *name);

// Whether the event that is shown follows from others.
bool figures_are_derived(const Figures *figures);

// The fraction of the event's total, or 0 if there is no total.
double figures_share(const Figures *figures, int64_t cost);

// "45.2%", or "~45.2%" for an estimate.
Str figures_percent(Figures *figures, int64_t cost, bool is_estimate);

// "1,234,567  45.2%", coloured by its share, and in brief "45.2%".
Cell figures_cost(Figures *figures, const int64_t *values, bool is_estimate);

// The same for a count that is part of another whole.
Cell figures_part(Figures *figures, int64_t part, int64_t whole);

// "1,234,567", and in brief "1.23M". Empty for CALLS_UNKNOWN.
Cell figures_count(Figures *figures, int64_t count);

// "1.23M", for a count of 1,000 or more.
Str figures_abbreviate(Arena *arena, int64_t count);

// "1.25 s"
Str figures_time(Figures *figures, int64_t time_ns);

// Whether a time is enough of another for a summary to name it.
bool figures_time_matters(int64_t time_ns, int64_t whole_ns);

// "1,234,567 instructions (Ir)", or "1.23 ms (cpu_ns: 1,234,567 ns)"
Str figures_total(Figures *figures, EventId id);

// "index.cpp:42", or "libc.so.6" for a row with no file.
Str figures_place(Figures *figures, const Row *row);

// "index.cpp:42", or nothing without a line.
Str figures_position(Figures *figures, StringId file, uint32_t line);

// "1 call", "2,000 calls"
Str figures_plural(Figures *figures, int64_t count, const char *noun);

// Explains the marks and the further columns that were shown.
void figures_print_legend(const Figures *figures);
