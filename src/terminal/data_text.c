#include "terminal/data_text.h"

#include "base/memory.h"
#include "query/data_rows.h"
#include "terminal/misses.h"
#include "terminal/report_text.h"

// The share of the estimated cycles from which it is worth asking which data misses.
static const double MISSES_MATTER = 0.20;

static int64_t misses_of(Figures *figures, const char *event, const int64_t *values) {
  const Measure *measure = figures_measure(figures, event);
  return measure ? measure_value(measure, values) : 0;
}

static Cell misses_cell(Figures *figures, const char *event, const Row *row) {
  return figures_part(figures, misses_of(figures, event, row->self),
                      misses_of(figures, event, figures->graph->total));
}

void data_print_page(Figures *figures, Page page, SourceText *source) {
  static const TextColumn columns[] = {
      {"D1 misses", .brief_rank = BRIEF_TOGETHER},
      {"LL misses", .brief_rank = BRIEF_TOGETHER},
      {"Kind", CUT_END, 12, 0},
      {"Data", CUT_NAME, 22, 0},
      {"Where", CUT_START, 14, 0},
      {"Size", CUT_END, 20, 2},
      {"Source", CUT_END, 24, 1},
  };
  TextTable table = {
      .terminal = figures->terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  Arena *arena = &figures->terminal->arena;
  if (!figures_are_derived(figures)) {
    misses_print_totals(figures);
    fputc('\n', figures->terminal->stream);
  }
  for (const Row *row = page.rows.items; row < page.rows.items + page.rows.count; row++) {
    Cell cells[] = {
        misses_cell(figures, "D1m", row),
        misses_cell(figures, "DLm", row),
        {.text = data_kind_name(row->datum), .style = STYLE_DIM},
        {.text = row->name},
        {.text = figures_place(figures, row), .style = STYLE_DIM},
        {.text = data_describe_size(arena, row->datum),
         .brief = data_describe_size(arena, &(Datum){.size = row->datum->size})},
        {.text = source_text_trimmed(source, row->file_id, row->line), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
  report_print_left_out(figures, page);
  if (!page.rows.count && !page.left_out)
    terminal_say(figures->terminal, STYLE_PLAIN, "No such data missed a cache.");
}

static Str describe(Figures *figures, const Row *row) {
  Arena *arena = &figures->terminal->arena;
  if (row->datum->kind == DATUM_HEAP && row->names_function)
    return str_format(arena, "what %.*s allocates at %s", STR_ARGS(row->name),
                      figures_place(figures, row).data);
  if (row->object.size)
    return str_format(arena, "%.*s in %s", STR_ARGS(row->name), figures_place(figures, row).data);
  return str_copy(arena, row->name);
}

static bool do_misses_matter(Figures *figures) {
  const int64_t *total = figures->graph->total;
  return FIRST_LEVEL_MISS_CYCLES * (double)misses_of(figures, "D1m", total) +
             LAST_LEVEL_MISS_CYCLES * (double)misses_of(figures, "DLm", total) >
         MISSES_MATTER * (double)total[figures->event];
}

void data_print_summary(Figures *figures) {
  Terminal *terminal = figures->terminal;
  const Graph *graph = figures->graph;
  if (!graph->profile->data.count) {
    if (figures->event && do_misses_matter(figures)) {
      fputc('\n', terminal->stream);
      terminal_say(terminal, STYLE_PLAIN, "To learn which data misses, count with --data.");
    }
    return;
  }
  Paging first = {.event = figures->event, .top = 1};
  RowList top = rows_page(&terminal->arena, graph, data_rows(&terminal->arena, graph), &first).rows;
  if (!top.count)
    return;
  fputc('\n', terminal->stream);
  terminal_say(terminal, STYLE_BOLD,
               "Costliest data: %s, with %s of D1's and %s of LL's data misses",
               describe(figures, top.items).data, misses_cell(figures, "D1m", top.items).brief.data,
               misses_cell(figures, "DLm", top.items).brief.data);
}
