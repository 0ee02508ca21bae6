#include "terminal/scaling_text.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "terminal/figures.h"

static void add_row(TextTable *table, Figures *figures, const Scaled *scaled, bool is_dominant) {
  const double least_shown = 0.005;
  double exponent = scaled->growth.exponent;
  Style style = is_dominant ? STYLE_WARM : STYLE_PLAIN;
  Cell cells[] = {
      {str_from(GROWTH_NAMES[scaled->growth.class]), .style = style},
      {str_format(&table->terminal->arena, "%.2f",
                  exponent > -least_shown && exponent < 0 ? 0 : exponent),
       .style = style},
      figures_count(figures, scaled->costs[0]),
      figures_count(figures, scaled->costs[scaled->series.count - 1]),
      {scaled->row.name.size ? scaled->row.name : STR("(all)"), .style = style},
      {scaled->row.name.size ? figures_place(figures, &scaled->row) : STR(""), .style = STYLE_DIM},
  };
  text_table_add(table, cells);
}

void scaling_print(Terminal *terminal, const Graph *graph, const Scaling *scaling, size_t top) {
  Arena *arena = &terminal->arena;
  const TextColumn columns[] = {
      {"Class", CUT_PROSE, 8, 0},
      {.title = "Exponent"},
      {str_format(arena, "n = %s", decimal_grouped(scaling->sizes[0], 0).text).data,
       .brief_rank = BRIEF_TOGETHER},
      {str_format(arena, "n = %s", decimal_grouped(scaling->sizes[scaling->size_count - 1], 0).text)
           .data,
       .brief_rank = BRIEF_TOGETHER},
      {"Function", CUT_NAME, 24, 0},
      {"Where", CUT_START, 14, 1},
  };
  terminal_say(terminal, STYLE_BOLD, "%s", scaling_verdict(arena, graph->profile, scaling).data);
  terminal_skip_line(terminal);
  Figures figures = {terminal, .graph = graph};
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  add_row(&table, &figures, &scaling->total, false);
  for (size_t i = 0; i < scaling->function_count; i++)
    if (i < top || &scaling->functions[i] == scaling->dominant)
      add_row(&table, &figures, &scaling->functions[i],
              &scaling->functions[i] == scaling->dominant);
  text_table_print(&table);
  terminal_skip_line(terminal);
  terminal_say(terminal, STYLE_DIM, "Costs are each function's own instructions.%s",
               scaling->dominant && scaling->dominant->growth.class == GROWTH_UNCLEAR
                   ? " More and larger sizes may settle the class."
                   : "");
}
