#include "terminal/sampled_cells.h"

#include "base/memory.h"
#include "base/radix.h"

#include <math.h>

// The ratio of two counts that rest on fewer samples than this is mostly noise.
enum { LEAST_SAMPLES_FOR_RATE = 20 };

static Rates rates_of(Figures *figures) {
  if (!figures->rates.items)
    figures->rates = counter_rates(&figures->terminal->arena, figures->graph->profile);
  return figures->rates;
}

static Str rate_text(Figures *figures, const Measure *rate, const int64_t *values) {
  if (!measure_is_defined(rate, values))
    return STR("");
  return str_format(&figures->terminal->arena, "%.2f%s",
                    (double)measure_value(rate, values) / pow(DECIMAL, RATIO_DECIMALS),
                    rate->unit.data);
}

void sampled_fill_columns(Figures *figures, TextColumn *columns) {
  columns[SAMPLED_ERROR] = (TextColumn){.title = "Error"};
  columns[SAMPLED_CPU] = (TextColumn){.title = "CPU"};
  columns[SAMPLED_OFF_CPU] = (TextColumn){.title = "Off CPU"};
  Rates rates = rates_of(figures);
  for (size_t i = 0; i < rates.count && i < MOST_RATE_COLUMNS; i++) {
    Str title = terminal_clean(&figures->terminal->arena, rates.items[i].name);
    columns[SAMPLED_RATES + i] = (TextColumn){str_copy(&figures->terminal->arena, title).data,
                                              .brief_rank = i ? BRIEF_TOGETHER : 0};
  }
}

Str sampled_error(Figures *figures, const int64_t *values) {
  const Graph *graph = figures->graph;
  EventId event = figures->event;
  int64_t error = uncertainty_of_event(&graph->sampling, event, values);
  if (!uncertainty_matters(error, values[event], graph->total[event]))
    return STR("");
  figures->showed_error = true;
  return str_format(&figures->terminal->arena, "%s%s", figures->terminal->glyphs->plus_minus,
                    figures_percent(figures, error, false).data);
}

static Cell time_cell(Figures *figures, const int64_t *values, EventId event) {
  if (event == figures->event || !values[event])
    return (Cell){0};
  return (Cell){.text = figures_time(figures, values[event])};
}

void sampled_fill_cells(Figures *figures, const int64_t *values, unsigned wanted, Cell *cells) {
  const Graph *graph = figures->graph;
  if (wanted & WITH_ERROR && graph->sampling.exists)
    cells[SAMPLED_ERROR] = (Cell){.text = sampled_error(figures, values), .style = STYLE_DIM};
  if (wanted & WITH_CPU && graph->times.exist)
    cells[SAMPLED_CPU] = time_cell(figures, values, graph->times.cpu);
  if (wanted & WITH_OFF_CPU && graph->times.exist)
    cells[SAMPLED_OFF_CPU] = time_cell(figures, values, graph->times.off_cpu);
  if (!(wanted & WITH_RATES) ||
      (graph->sampling.exists && values[graph->sampling.samples] < LEAST_SAMPLES_FOR_RATE))
    return;
  Rates rates = rates_of(figures);
  for (size_t i = 0; i < rates.count && i < MOST_RATE_COLUMNS; i++)
    cells[SAMPLED_RATES + i] = (Cell){.text = rate_text(figures, &rates.items[i], values)};
}

void sampled_print_rates(Figures *figures) {
  static const TextColumn columns[] = {
      {.cut = CUT_END, .least_width = 24}, {0}, {.cut = CUT_END, .least_width = 24}};
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  const int64_t *total = figures->graph->total;
  Rates rates = rates_of(figures);
  for (const Measure *rate = rates.items; rate < rates.items + rates.count; rate++) {
    Str counts = str_format(&figures->terminal->arena, "%s, %s",
                            figures_total(figures, rate->sum.terms->event).data,
                            figures_total(figures, rate->divisor.terms->event).data);
    text_table_add(&table, (Cell[]){{.text = rate->description},
                                    {.text = rate_text(figures, rate, total)},
                                    {.text = counts, .style = STYLE_DIM}});
  }
  text_table_print(&table);
}
