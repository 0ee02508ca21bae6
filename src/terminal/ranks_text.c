#include "terminal/ranks_text.h"

#include "base/amount.h"
#include "base/memory.h"

static Cell cost_cell(Figures *figures, const Measure *measure, int64_t cost) {
  Str text = str_copy(&figures->terminal->arena,
                      str_from(amount_text(cost, measure_decimals(measure), measure->unit).text));
  bool is_count = !amount_has_scale(measure->unit) && !measure_decimals(measure) && cost >= 0;
  return is_count ? figures_count(figures, cost) : (Cell){text, text, STYLE_PLAIN};
}

static int compare_work(const void *left, const void *right) {
  const RankCost *a = *(const RankCost *const *)left, *b = *(const RankCost *const *)right;
  int64_t first = a->costs[MPI_USE_NONE], second = b->costs[MPI_USE_NONE];
  return first != second ? (first > second ? -1 : 1) : (a > b) - (a < b);
}

static bool is_of_heap(const Balance *balance) {
  return balance->graph->profile->moments.count;
}

static void print_heading(Figures *figures, const Balance *balance) {
  const int64_t *sums = balance->sum.costs;
  double work = (double)sums[MPI_USE_NONE], wait = (double)sums[MPI_USE_WAIT];
  Str ranks = figures_plural(figures, (int64_t)balance->index.count, "rank");
  if (work <= 0 || balance->index.count == 1)
    terminal_say(figures->terminal, STYLE_BOLD, "%s, in %s", ranks.data,
                 balance->measure.name.data);
  else if (is_of_heap(balance))
    terminal_say(figures->terminal, STYLE_BOLD,
                 "%s, in %s: outside MPI, the greatest has %.2f times the mean", ranks.data,
                 balance->measure.name.data, mpi_imbalance(balance));
  else
    terminal_say(figures->terminal, STYLE_BOLD,
                 "%s, in %s: the busiest has %.2f times the mean work, and %.0f%% of work and "
                 "waiting is waiting in MPI",
                 ranks.data, balance->measure.name.data, mpi_imbalance(balance),
                 100 * wait / (work + wait));
}

static void print_ranks(Figures *figures, const Balance *balance, size_t most) {
  const TextColumn columns[] = {
      {.title = "Rank"},
      {is_of_heap(balance) ? "Outside MPI" : "Work", .brief_rank = BRIEF_TOGETHER},
      {is_of_heap(balance) ? "In MPI" : "Waiting in MPI", .brief_rank = BRIEF_TOGETHER},
      {"MPI's start and end", .brief_rank = BRIEF_TOGETHER},
      {"Without a core", .brief_rank = BRIEF_TOGETHER},
      {"Host", CUT_END, 12, 0}};
  Arena *arena = &figures->terminal->arena;
  size_t count = balance->index.count;
  const RankCost **sorted = arena_new(arena, count, sizeof(RankCost *));
  for (size_t i = 0; i < count; i++)
    sorted[i] = &balance->ranks[i];
  qsort(sorted, count, sizeof(RankCost *), compare_work);
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  for (size_t i = 0; i < count; i++) {
    if (count > most && i == (most + 1) / 2) {
      text_table_add(&table, (Cell[COUNT_OF(columns)]){
                                 {.text = str_from(figures->terminal->glyphs->ellipsis)}});
      i += count - most - 1;
      continue;
    }
    size_t at = (size_t)(sorted[i] - balance->ranks);
    Cell cells[] = {
        {.text = str_format(arena, "%u", balance->index.numbers[at])},
        cost_cell(figures, &balance->measure, sorted[i]->costs[MPI_USE_NONE]),
        cost_cell(figures, &balance->measure, sorted[i]->costs[MPI_USE_WAIT]),
        cost_cell(figures, &balance->measure, sorted[i]->costs[MPI_USE_SET_UP]),
        balance->graph->times.exist
            ? cost_cell(figures, &balance->measure, sorted[i]->costs[MPI_USE_RUNNABLE])
            : (Cell){.text = STR("")},
        {.text = profile_string(balance->graph->profile, balance->index.hosts[at])},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

static void print_functions(Figures *figures, const RankRows *rows, bool is_inclusive) {
  static const TextColumn columns[] = {{"Least", .brief_rank = BRIEF_TOGETHER},
                                       {"Mean", .brief_rank = BRIEF_TOGETHER},
                                       {"Greatest", .brief_rank = BRIEF_TOGETHER},
                                       {.title = "In rank"},
                                       {"Function", CUT_NAME, 24, 0},
                                       {"Where", CUT_START, 16, 0}};
  is_inclusive &= rows->functions->inclusive != NULL;
  terminal_say(figures->terminal, STYLE_BOLD, "%s cost in one rank, in %s",
               is_inclusive ? "Inclusive" : "Self", rows->measure->name.data);
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  for (const SpreadRow *function = rows->functions; function < rows->functions + rows->count;
       function++) {
    const Spread *spread = is_inclusive ? function->inclusive : function->self;
    Cell cells[] = {
        cost_cell(figures, rows->measure, spread->least),
        cost_cell(figures, rows->measure, spread_mean(spread, &rows->index)),
        cost_cell(figures, rows->measure, spread->greatest),
        {.text = str_format(&figures->terminal->arena, "%u", spread->greatest_rank)},
        {.text = function->row.name},
        {.text = figures_place(figures, &function->row), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

void ranks_print(Figures *figures, const RankRows *rows, size_t most_ranks, bool is_inclusive) {
  print_heading(figures, &rows->balance);
  print_ranks(figures, &rows->balance, most_ranks);
  if (rows->caveat.size)
    terminal_say(figures->terminal, STYLE_PLAIN, "Note that %s.", rows->caveat.data);
  if (!rows->count)
    return;
  terminal_skip_line(figures->terminal);
  print_functions(figures, rows, is_inclusive);
}
