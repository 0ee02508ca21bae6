#include "terminal/bench_text.h"

#include "base/memory.h"
#include "query/names.h"
#include "terminal/change_text.h"

static Scale scale_of(GaugeId id) {
  return (Scale){str_from(GAUGES[id].unit), 0};
}

static Str share_text(Terminal *terminal, int64_t part, int64_t whole) {
  const double least_shown = 0.1;
  double percent = 100 * (double)part / (double)whole;
  return str_format(&terminal->arena, "%s%.*f%%", terminal->glyphs->plus_minus,
                    percent < least_shown ? 2 : 1, percent);
}

// "21.3 ms ±1.2%"
static Cell figure_cell(Terminal *terminal, GaugeId id, const Runs *runs) {
  if (!runs->runs)
    return (Cell){0};
  Cell cell = change_amount(&terminal->arena, scale_of(id), runs_value(runs));
  if (runs_error(runs) && runs_value(runs))
    cell.text = str_format(&terminal->arena, "%s %s", cell.text.data,
                           share_text(terminal, runs_error(runs), runs_value(runs)).data);
  return cell;
}

static Cell change_cell(Terminal *terminal, GaugeId id, const Score *score) {
  if (score->outcome <= OUTCOME_SAME)
    return (Cell){0};
  Difference difference = runs_compare(&GAUGES[id], &score->base, &score->runs);
  Cell cell = change_signed(&terminal->arena, scale_of(id), difference);
  Str ratio = change_ratio(&terminal->arena, (double)difference.of[SIDE_BASE],
                           (double)difference.of[SIDE_NEW]);
  return ratio.size ? (Cell){ratio, ratio, cell.style} : cell;
}

static Cell verdict_cell(Terminal *terminal, const Score *score) {
  if (score->exceeds_limit)
    return (Cell){str_format(&terminal->arena, "WORSE, over %.*s%%", STR_ARGS(score->limit)),
                  .style = STYLE_HOT};
  return (Cell){str_from(OUTCOME_NAMES[score->outcome]),
                .style = score->outcome == OUTCOME_WORSE    ? STYLE_WARM
                         : score->outcome == OUTCOME_BETTER ? STYLE_ACCENT
                                                            : STYLE_DIM};
}

static Str place_of(Arena *arena, const Culprit *culprit) {
  if (!culprit->line)
    return culprit->is_guess ? STR("(perhaps)") : STR("");
  return str_format(arena, "%.*s:%u%s", STR_ARGS(name_of_path(culprit->file)), culprit->line,
                    culprit->is_guess ? " (perhaps)" : "");
}

static void add_row(TextTable *table, const Result *result, GaugeId id, bool is_named) {
  Terminal *terminal = table->terminal;
  const Score *score = &result->gauges[id];
  Cell cells[] = {
      {.text = is_named ? str_from(result->name) : STR("")},
      {.text = str_from(GAUGES[id].name)},
      figure_cell(terminal, id, &score->base),
      figure_cell(terminal, id, &score->runs),
      {score->outcome ? STR("") : str_format(&terminal->arena, "%u", score->runs.runs),
       .style = STYLE_DIM},
      change_cell(terminal, id, score),
      verdict_cell(terminal, score),
      {.text = score->culprit.function},
      {.text = place_of(&terminal->arena, &score->culprit)},
  };
  text_table_add(table, cells);
}

static void print_headline(Terminal *terminal, const Results *results, const Results *base) {
  size_t counts[OUTCOME_WORSE + 1] = {0}, exceeded = 0;
  VEC_EACH (result, &results->benchmarks)
    for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
      counts[result->gauges[id].outcome]++;
      exceeded += result->gauges[id].exceeds_limit;
    }
  Arena *arena = &terminal->arena;
  Str verdict = counts[OUTCOME_WORSE] || counts[OUTCOME_BETTER]
                    ? str_format(arena, "%zu worse, %zu better", counts[OUTCOME_WORSE],
                                 counts[OUTCOME_BETTER])
                : counts[OUTCOME_UNCLEAR] ? STR("no clear change")
                                          : STR("no change");
  if (exceeded)
    verdict = str_format(arena, "%s; %zu over the limit", verdict.data, exceeded);
  terminal_say(terminal, STYLE_BOLD, "Against %s (%s%s%s): %s", base->name,
               results_short_commit(arena, base).data, *base->commit ? ", " : "",
               results_date(arena, base).data, verdict.data);
  terminal_skip_line(terminal);
}

void bench_print(Terminal *terminal, const Results *results, const Results *base) {
  const TextColumn columns[] = {
      {"Benchmark", CUT_END, 12, 0},
      {"Measure", CUT_PROSE, 13, 0},
      {"Base", .brief_rank = BRIEF_TOGETHER},
      {base ? "New" : "Result", .brief_rank = BRIEF_TOGETHER},
      {.title = "Runs"},
      {.title = "Change"},
      {"Verdict", CUT_PROSE, 18, 0},
      {"Function", CUT_NAME, 16, 0},
      {"Line", CUT_START, 22, 0},
  };
  if (base)
    print_headline(terminal, results, base);
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  VEC_EACH (result, &results->benchmarks)
    for (GaugeId id = 0; id < GAUGE_COUNT; id++)
      if (result->gauges[id].runs.runs)
        add_row(&table, result, id,
                strcmp(result->name, LONE_BENCHMARK) || results->benchmarks.count > 1);
  text_table_print(&table);
}

void bench_print_list(Terminal *terminal, const Baselines *baselines) {
  static const TextColumn columns[] = {
      {"Baseline", CUT_END, 30, 0}, {"Saved", CUT_PROSE, 16, 0}, {.title = "Benchmarks"},
      {"Commit", CUT_END, 9, 0},    {"Subject", CUT_END, 20, 0}, {"Machine", CUT_END, 20, 0},
  };
  Arena *arena = &terminal->arena;
  TextTable table = {terminal, columns, .column_count = COUNT_OF(columns)};
  VEC_EACH (results, baselines) {
    Cell cells[] = {{.text = str_from(results->name)},
                    {.text = results_date(arena, results)},
                    {.text = str_format(arena, "%zu", results->benchmarks.count)},
                    {.text = results_short_commit(arena, results)},
                    {.text = str_from(results->subject)},
                    {str_from(results->machine), .style = STYLE_DIM}};
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}
