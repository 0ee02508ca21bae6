#include "terminal/heap_text.h"

#include "base/amount.h"
#include "base/decimal.h"
#include "base/memory.h"
#include "query/heap_chart.h"
#include "query/site_rows.h"
#include "terminal/sites_text.h"

#include <glib.h>
#include <math.h>

enum { HEIGHT = 8, MOST_COLUMNS = 68, LEAST_COLUMNS = 24, LABEL_WIDTH = 10, MOST_HOLDERS = 5 };
enum { LATE_PART = 10 }; // In the last tenth of a run, a chart shows next to nothing.
enum { RESIDENT_TO_HEAP = 4, UNREMARKED_RESIDENT = 32 << 20 };

static const double LEAST_PERCENT = 0.05;

// The highest that the heap gets within a column's stretch of time.
typedef struct {
  int64_t live_bytes, all_bytes;
} Bar;

static int64_t all_bytes(const Moment *moment) {
  return moment->live_bytes + moment->overhead_bytes + moment->stack_bytes;
}

static const char *size_text(Arena *arena, int64_t bytes) {
  return amount_bytes(arena, bytes).data;
}

static const char *time_text(Arena *arena, const Moment *moment) {
  if (moment->clock == HEAP_CLOCK_BYTES)
    return str_format(arena, "%s allocated and freed", size_text(arena, moment->time)).data;
  if (moment->clock == HEAP_CLOCK_NS && !moment->time)
    return "0 ms";
  if (moment->clock == HEAP_CLOCK_INSTRUCTIONS)
    return str_format(arena, "%s instructions", decimal_grouped(moment->time, 0).text).data;
  return str_copy(arena, str_from(amount_text(moment->time, 0, STR("ns")).text)).data;
}

static size_t column_of(const HeapChart *chart, size_t at, size_t width) {
  int64_t end = chart->moments[chart->count - 1].time;
  double way =
      end ? (double)chart->moments[at].time / (double)end : (double)at / (double)chart->count;
  return MIN((size_t)(way * (double)width), width - 1);
}

// A level holds until the next moment.
static void measure_bars(const HeapChart *chart, Bar *bars, size_t width) {
  for (size_t at = 0; at < chart->count; at++) {
    size_t column = column_of(chart, at, width);
    size_t end = at + 1 < chart->count ? column_of(chart, at + 1, width) : width;
    do {
      bars[column].live_bytes = MAX(bars[column].live_bytes, chart->moments[at].live_bytes);
      bars[column].all_bytes = MAX(bars[column].all_bytes, all_bytes(&chart->moments[at]));
    } while (++column < end);
  }
}

static const char *glyph_of(const Glyphs *glyphs, Bar bar, int64_t top, int row) {
  double live = (double)bar.live_bytes / (double)top * HEIGHT - row;
  double all = (double)bar.all_bytes / (double)top * HEIGHT - row;
  if (live >= 1)
    return glyphs->levels[GLYPH_LEVELS - 1];
  if (all - fmax(live, 0) >= 1.0 / 2 && live < 1.0 / 2)
    return glyphs->shade;
  return live > 0 ? glyphs->levels[(int)ceil(live * GLYPH_LEVELS) - 1] : " ";
}

// Returns whether any of it is shaded.
static bool print_bars(Terminal *terminal, const Bar *bars, size_t width, int64_t top) {
  const Glyphs *glyphs = terminal->glyphs;
  bool is_shaded = false;
  for (int row = HEIGHT; row--;) {
    const char *label = row == HEIGHT - 1 ? size_text(&terminal->arena, top) : row ? "" : "0";
    terminal_write(terminal, STYLE_DIM,
                   str_format(&terminal->arena, "%*s %s", LABEL_WIDTH, label, glyphs->trunk));
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t column = 0; column < width; column++) {
      const char *glyph = glyph_of(glyphs, bars[column], top, row);
      is_shaded |= glyph == glyphs->shade;
      g_string_append(line, glyph);
    }
    terminal_write(terminal, STYLE_WARM, str_from(g_strchomp(line->str)));
    fputc('\n', terminal->stream);
  }
  return is_shaded;
}

static void print_axis(Terminal *terminal, const HeapChart *chart, size_t width) {
  const int margin = LABEL_WIDTH + 2;
  Arena *arena = &terminal->arena;
  const char *arrow = terminal->glyphs->up;
  int peak = (int)column_of(chart, chart->peak, width);
  Str mark = peak < (int)width / 2 ? str_format(arena, "%*s%s peak\n", margin + peak, "", arrow)
                                   : str_format(arena, "%*s%s\n", margin + peak, "peak ", arrow);
  terminal_write(terminal, STYLE_PLAIN, mark);
  terminal_write(terminal, STYLE_DIM,
                 str_format(arena, "%*s0 %*s", margin, "", (int)width - 2,
                            time_text(arena, &chart->moments[chart->count - 1])));
  fputc('\n', terminal->stream);
}

static void print_chart(Terminal *terminal, const HeapChart *chart) {
  Bar bars[MOST_COLUMNS] = {0};
  size_t room = terminal->width - MIN(terminal->width, LABEL_WIDTH + 2);
  size_t width = CLAMP(room, LEAST_COLUMNS, MOST_COLUMNS);
  measure_bars(chart, bars, width);
  int64_t top = 0;
  for (size_t column = 0; column < width; column++)
    top = MAX(top, bars[column].all_bytes);
  if (!top || chart->count < 2)
    return;
  bool is_shaded = print_bars(terminal, bars, width, top);
  print_axis(terminal, chart, width);
  if (chart->moments->clock == HEAP_CLOCK_INSTRUCTIONS &&
      !bars[width - width / LATE_PART].all_bytes &&
      column_of(chart, chart->peak, width) > width - width / LATE_PART)
    terminal_say(terminal, STYLE_DIM, "Massif spreads out a short run with --time-unit=B.");
  if (is_shaded)
    terminal_say(terminal, STYLE_DIM, "%s is stacks and the allocator's overhead.",
                 terminal->glyphs->shade);
}

// Of the chosen threads of all heaps, like the table of leaks. An early file has only sums.
static int64_t find_leaks(const Graph *graph, const Moment *last, int64_t *suppressed_bytes) {
  const Profile *profile = graph->profile;
  BlockTally tally = {0};
  VEC_EACH (group, &profile->block_groups)
    block_tally_add(&tally, group);
  *suppressed_bytes = profile->block_groups.count ? tally.of_kind[BLOCKS_SUPPRESSED].amount
                                                  : last->suppressed_bytes;
  return MAX(0, heap_value(profile, graph->total, "leaked_bytes") - *suppressed_bytes);
}

static void print_levels(Figures *figures, const HeapChart *chart) {
  Terminal *terminal = figures->terminal;
  Arena *arena = &terminal->arena;
  const Moment *peak = &chart->moments[chart->peak], *last = &chart->moments[chart->count - 1];
  Str text = str_format(arena, "Heap: %s at its peak", size_text(arena, peak->live_bytes));
  if (!peak->live_bytes)
    text = STR("Heap: empty throughout");
  else if (peak->time)
    text = str_format(arena, "%s, after %s", text.data, time_text(arena, peak));
  int64_t suppressed, leaked = find_leaks(figures->graph, last, &suppressed);
  if (last->allocations) // Only a tool that sees every allocation knows the very end.
    text = str_format(arena, "%s; %s leaked%s", text.data, size_text(arena, leaked),
                      heap_chart_count(figures->graph->profile) > 1 ? " by all" : "");
  if (suppressed)
    text = str_format(arena, "%s, and %s more that is suppressed", text.data,
                      size_text(arena, suppressed));
  terminal_say(terminal, STYLE_BOLD, "%s", text.data);
}

// Processes may share the pages that each has resident.
static void print_other_memory(Terminal *terminal, const HeapChart *chart, bool is_of_one_process) {
  int64_t mapped = chart->moments[chart->count - 1].most_mapped_bytes, resident = 0;
  for (size_t at = 0; at < chart->count; at++)
    resident = MAX(resident, chart->moments[at].resident_bytes);
  if (mapped)
    terminal_say(terminal, STYLE_PLAIN, "Besides the heap: up to %s of anonymous mappings",
                 size_text(&terminal->arena, mapped));
  if (is_of_one_process &&
      (resident - UNREMARKED_RESIDENT) / RESIDENT_TO_HEAP > chart->moments[chart->peak].live_bytes)
    terminal_say(terminal, STYLE_PLAIN,
                 "Up to %s were resident, so most memory is not from malloc: it may be mapped, "
                 "static or a garbage collector's.",
                 size_text(&terminal->arena, resident));
}

static void print_holders(Figures *figures, const HeapChart *chart, SourceText *source) {
  const Moment *peak = &chart->moments[chart->peak];
  Arena *arena = &figures->terminal->arena;
  if (!(peak->flags & MOMENT_IS_DETAILED)) {
    if (peak->live_bytes)
      terminal_say(figures->terminal, STYLE_PLAIN,
                   "The file does not say who held the peak. Massif does with --detailed-freq=1.");
    return;
  }
  TextColumn columns[1 + SITE_COLUMNS] = {{.title = "At the peak"}};
  sites_fill_columns(&columns[1], "Held for");
  TextTable table = {figures->terminal, columns, .column_count = COUNT_OF(columns)};
  HeldList list = heap_chart_held(arena, figures->graph, chart, chart->peak);
  for (const Held *held = list.items; held < list.items + MIN(list.count, MOST_HOLDERS); held++) {
    Row row = heap_holder_row(figures->graph, chart->kind, held->holder);
    double percent = 100 * (double)held->bytes / (double)peak->live_bytes;
    Cell cells[COUNT_OF(columns)] = {
        {.text = str_format(arena, "%s %5.1f%%", size_text(arena, held->bytes), percent)}};
    sites_fill_cells(figures, &row, source, &cells[1]);
    if (percent >= LEAST_PERCENT)
      text_table_add(&table, cells);
  }
  if (!table.row_count)
    return;
  fputc('\n', figures->terminal->stream);
  text_table_print(&table);
}

void heap_print(Figures *figures, SourceText *source) {
  const Profile *profile = figures->graph->profile;
  Terminal *terminal = figures->terminal;
  HeapCharts charts = heap_charts(&terminal->arena, figures->graph, HOLDER_SITE, NULL, 1);
  if (!charts.count)
    return;
  size_t count = heap_chart_count(profile);
  const Part *part = &profile->parts.items[charts.items->part];
  if (count > 1)
    terminal_say(terminal, STYLE_PLAIN, "Of %zu heaps, that of %s %u has the highest peak: %s",
                 count, part->rank ? "rank" : "part",
                 part->rank ? part->rank - 1 : charts.items->part + 1,
                 profile_string(profile, part->command).data);
  print_levels(figures, charts.items);
  print_other_memory(terminal, charts.items, profile->parts.count == 1);
  print_chart(terminal, charts.items);
  print_holders(figures, charts.items, source);
  sites_print_leaks(figures, source);
}
