#include "terminal/sites_text.h"

#include "base/amount.h"
#include "query/site_rows.h"
#include "terminal/report_text.h"

enum { MOST_SITES = 5 };

static const double LEAST_PERCENT = 0.1;

void sites_fill_columns(TextColumn *columns, const char *title) {
  columns[0] = (TextColumn){title, CUT_NAME, 18, 0};
  columns[1] = (TextColumn){"Where", CUT_START, 14, 0};
  columns[2] = (TextColumn){"Source", CUT_END, 24, 1};
}

void sites_fill_cells(Figures *figures, const Row *row, SourceText *source, Cell *cells) {
  cells[0] = (Cell){.text = row->name};
  cells[1] = report_place_cell(figures, row);
  if (row->site->is_own)
    cells[2] = (Cell){source_text_trimmed(source, row->file_id, row->line), .style = STYLE_DIM};
}

static Cell bytes_cell(Figures *figures, const Row *row, const char *event) {
  int64_t bytes = heap_value(figures->graph->profile, row->self, event);
  return (Cell){.text = bytes ? amount_bytes(&figures->terminal->arena, bytes) : STR("")};
}

static void print_sites(Figures *figures, RowList rows, SourceText *source, bool shows_bytes) {
  enum { COUNT, SIZE, LIFE, PEAK, LEAKED, SITE, COLUMNS = SITE + SITE_COLUMNS };
  TextColumn columns[COLUMNS] = {
      [COUNT] = {"Allocations", .brief_rank = BRIEF_TOGETHER},
      [SIZE] = {"Mean size", .brief_rank = 4},
      [LIFE] = {"Lifetime", .brief_rank = 5},
      [PEAK] = {.title = "At the peak"},
      [LEAKED] = {.title = "Leaked"},
  };
  sites_fill_columns(&columns[SITE], "Allocated for");
  const Graph *graph = figures->graph;
  Arena *arena = &figures->terminal->arena;
  TextTable table = {figures->terminal, columns, .column_count = COLUMNS};
  int64_t all = heap_value(graph->profile, graph->total, "allocations");
  for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
    BlockTally tally = heap_site_tally(graph->profile, row->site);
    Cell cells[COLUMNS] = {[SIZE].text = site_size_text(arena, row->site),
                           [LIFE].text = site_life_text(arena, &tally)};
    if (all)
      cells[COUNT] =
          figures_part(figures, heap_value(graph->profile, row->self, "allocations"), all);
    if (shows_bytes) {
      cells[PEAK] = bytes_cell(figures, row, "peak_bytes");
      cells[LEAKED] = bytes_cell(figures, row, "leaked_bytes");
    }
    sites_fill_cells(figures, row, source, &cells[SITE]);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

void sites_print_page(Figures *figures, Page page, SourceText *source) {
  print_sites(figures, page.rows, source, true);
  report_print_left_out(figures, page);
  if (!page.rows.count && !page.left_out)
    terminal_say(figures->terminal, STYLE_PLAIN, "No such site allocated.");
}

static int compare_leaks(const void *left, const void *right) {
  const HeapSite *a = ((const Row *)left)->site, *b = ((const Row *)right)->site;
  int64_t first = blocks_unsuppressed(a->of_kind).amount;
  int64_t second = blocks_unsuppressed(b->of_kind).amount;
  return first != second ? (first > second ? -1 : 1) : (a > b) - (a < b);
}

void sites_print_leaks(Figures *figures, SourceText *source) {
  enum { BYTES, BLOCKS, SITE, COLUMNS = SITE + SITE_COLUMNS };
  TextColumn columns[COLUMNS] = {{.title = "Leaked"}, {.title = "Blocks"}};
  sites_fill_columns(&columns[SITE], "Allocated for");
  Arena *arena = &figures->terminal->arena;
  TextTable table = {figures->terminal, columns, .column_count = COLUMNS};
  RowList rows = site_rows(arena, figures->graph);
  qsort(rows.items, rows.count, sizeof *rows.items, compare_leaks);
  size_t count = 0;
  while (count < rows.count && blocks_unsuppressed(rows.items[count].site->of_kind).amount)
    count++;
  for (size_t i = 0; i < count && i < MOST_SITES; i++) {
    BlockSum leak = blocks_unsuppressed(rows.items[i].site->of_kind);
    Cell cells[COLUMNS] = {{.text = amount_bytes(arena, leak.amount)},
                           figures_count(figures, leak.count)};
    sites_fill_cells(figures, &rows.items[i], source, &cells[SITE]);
    text_table_add(&table, cells);
  }
  if (!count)
    return;
  fputc('\n', figures->terminal->stream);
  text_table_print(&table);
  if (count > MOST_SITES)
    terminal_say(figures->terminal, STYLE_DIM, "%s and %s", figures->terminal->glyphs->ellipsis,
                 figures_plural(figures, (int64_t)(count - MOST_SITES), "smaller leak").data);
}

Str sites_print_busiest(Figures *figures, SourceText *source) {
  Arena *arena = &figures->terminal->arena;
  Paging paging = {.event = figures->event, .threshold = LEAST_PERCENT, .top = MOST_SITES};
  RowList rows = site_rows(arena, figures->graph), others = {rows.items, 0};
  for (size_t i = 0; i < rows.count; i++) {
    const BlockSum *sums = rows.items[i].site->of_kind;
    if (sums[BLOCKS_SUPPRESSED].count < sums[BLOCKS_OF_SIZE].count)
      others.items[others.count++] = rows.items[i];
  }
  rows = rows_page(arena, figures->graph, others, &paging).rows;
  if (!rows.count)
    return STR("");
  fputc('\n', figures->terminal->stream);
  print_sites(figures, rows, source, false);
  return rows.items->site->is_own && rows.items->line ? rows.items->name : STR("");
}
