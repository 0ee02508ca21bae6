#include "terminal/report_text.h"

#include "analysis/own_code.h"
#include "base/memory.h"
#include "query/names.h"
#include "terminal/misses.h"
#include "terminal/sampled_cells.h"
#include "terminal/times_text.h"

#include <string.h>

static void print_run(Figures *figures, const char *path) {
  const Profile *profile = figures->graph->profile;
  Terminal *terminal = figures->terminal;
  Str command = profile_string(profile, profile_first_command(profile));
  static const TextColumn columns[] = {{.cut = CUT_START, .least_width = 1},
                                       {.cut = CUT_END, .least_width = 1}};
  TextTable table = {.terminal = terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  text_table_add(&table, (Cell[]){{.text = str_from(path)}, {.text = command, .style = STYLE_DIM}});
  text_table_print(&table);
}

void report_print_heading(Figures *figures, const char *path) {
  Terminal *terminal = figures->terminal;
  print_run(figures, path);
  const Graph *graph = figures->graph;
  bool shows_samples = graph->sampling.exists && figures->event == graph->sampling.samples;
  if (!(shows_samples && graph->times.exist && graph->profile->method)) // The method counts them.
    terminal_say(terminal, STYLE_BOLD, "Total: %s", figures_total(figures, figures->event).data);
  times_print_totals(figures, "Time: ");
  if (figures_are_derived(figures))
    misses_print_totals(figures);
  sampled_print_rates(figures);
  const Measures *measures = figures_measures(figures);
  Str others = STR("");
  VEC_EACH (measure, measures)
    if (measure != &measures->items[figures->event] && !measure_is_ratio(measure))
      others = str_format(&terminal->arena, "%s %s", others.data, measure->name.data);
  if (others.size)
    terminal_say(terminal, STYLE_DIM, "Other events, for --event:%s", others.data);
  fputc('\n', terminal->stream);
}

static Cell name_cell(Figures *figures, const Row *row) {
  if (!row->is_inlined)
    return (Cell){.text = row->name};
  return (Cell){.text =
                    str_format(&figures->terminal->arena, "%.*s (inlined)", STR_ARGS(row->name))};
}

// "libc.so.6" says more to most people than "strncat-avx2.S:41".
static bool is_placed_by_object(const Row *row) {
  return !row->file.size || own_code_is_system_path(row->object);
}

Cell report_place_cell(Figures *figures, const Row *row) {
  if (str_equal(row->object, STR(STATES_OBJECT)))
    return (Cell){0};
  Str place = is_placed_by_object(row) ? name_of_path(row->object) : figures_place(figures, row);
  return (Cell){.text = place, .style = STYLE_DIM};
}

enum {
  SELF,
  MISSES,
  BESIDE_SELF = MISSES + MISS_COLUMNS,
  INCLUSIVE = BESIDE_SELF + SAMPLED_COLUMNS,
  BESIDE_INCLUSIVE,
  CALLS = BESIDE_INCLUSIVE + SAMPLED_COLUMNS,
  FIRST_TEXT,
  SECOND_TEXT,
  THIRD_TEXT,
  COLUMN_COUNT
};

enum { BRIEF_LAST = 6 };

// The columns that follow the figures. Each breakdown fills them in describe_row().
static const TextColumn TEXT_COLUMNS[BREAKDOWN_COUNT][COLUMN_COUNT - FIRST_TEXT] = {
    [BY_FUNCTION] = {{"Function", CUT_NAME, 22, 0},
                     {"Where", CUT_START, 18, 5},
                     {"Object", CUT_END, 20, 1}},
    [BY_INLINE] = {{"Function", CUT_NAME, 30, 0}, {"Where", CUT_START, 14, 5}},
    [BY_LINE] = {{"Line", CUT_START, 18, 0},
                 {"Function", CUT_NAME, 20, 3},
                 {"Source", CUT_END, 30, 5}},
    [BY_FILE] = {{"File", CUT_START, 36, 0}},
    [BY_OBJECT] = {{"Object", CUT_START, 36, 0}},
    [BY_CLASS] = {{"Class", CUT_NAME, 36, 0}},
    [BY_THREAD] = {{"Thread", CUT_END, 44, 0}, {"Command", CUT_END, 16, 5}},
};

static bool is_in_program(const Profile *profile, const Row *function) {
  return profile->objects.items[profile->functions.items[function->id].object].flags &
         OBJECT_IS_PROGRAM;
}

static void describe_row(Figures *figures, Breakdown breakdown, const Row *row, SourceText *source,
                         Cell *cells) {
  const Profile *profile = figures->graph->profile;
  cells[FIRST_TEXT] = name_cell(figures, row);
  if (breakdown == BY_FUNCTION || breakdown == BY_INLINE)
    cells[SECOND_TEXT] = report_place_cell(figures, row);
  if (breakdown == BY_FUNCTION && !is_in_program(profile, row) && !is_placed_by_object(row))
    cells[THIRD_TEXT] = (Cell){.text = name_of_path(row->object), .style = STYLE_DIM};
  if (breakdown == BY_LINE) {
    cells[CALLS] = (Cell){0};
    cells[FIRST_TEXT].text = figures_place(figures, row);
    cells[SECOND_TEXT] = (Cell){.text = row->name, .style = STYLE_DIM};
    cells[THIRD_TEXT].text = source_text_trimmed(source, row->file_id, row->line);
    if (!row->line) // A narrow table has no other column to tell such rows apart.
      cells[THIRD_TEXT] = (Cell){
          .text = str_format(&figures->terminal->arena, "(no line, in %.*s)", STR_ARGS(row->name)),
          .style = STYLE_DIM};
  }
  if (breakdown == BY_THREAD) {
    StringId command = profile->parts.items[profile->threads.items[row->id].part].command;
    cells[INCLUSIVE] = (Cell){0};
    cells[SECOND_TEXT] = (Cell){.text = profile_string(profile, command), .style = STYLE_DIM};
  }
}

// A count of samples gets its time too. All self time off the CPU is a cause's, and says nothing.
static void fill_sampled_cells(Figures *figures, const Row *row, Cell *cells) {
  bool shows_samples = figures->event == figures->graph->sampling.samples;
  sampled_fill_cells(figures, row->self, WITH_ERROR | WITH_RATES | (shows_samples ? WITH_CPU : 0),
                     &cells[BESIDE_SELF]);
  bool is_leaf = row->inclusive[figures->event] == row->self[figures->event];
  sampled_fill_cells(figures, row->inclusive, WITH_TIMES | (is_leaf ? 0 : WITH_ERROR),
                     &cells[BESIDE_INCLUSIVE]);
}

void report_print_rows(Figures *figures, Breakdown breakdown, RowList rows, SourceText *source) {
  if (breakdown == BY_THREAD && figures->graph->times.exist) {
    times_print_threads(figures, rows);
    return;
  }
  TextColumn columns[COLUMN_COUNT] = {
      [SELF] = {"Self", .brief_rank = 4},
      [INCLUSIVE] = {"Inclusive", .brief_rank = 2},
      [CALLS] = {"Calls", .brief_rank = 2},
  };
  misses_fill_columns(&columns[MISSES]);
  sampled_fill_columns(figures, &columns[BESIDE_SELF]);
  sampled_fill_columns(figures, &columns[BESIDE_INCLUSIVE]);
  columns[BESIDE_SELF + SAMPLED_CPU].title = "Self CPU";
  // On a narrow terminal, these make way for the names.
  columns[BESIDE_INCLUSIVE + SAMPLED_ERROR].brief_rank = BRIEF_TOGETHER;
  columns[BESIDE_INCLUSIVE + SAMPLED_CPU].brief_rank = BRIEF_TOGETHER;
  if (figures->graph->times.exist && figures->event == figures->graph->times.cpu) {
    columns[BESIDE_INCLUSIVE + SAMPLED_OFF_CPU].brief_rank = BRIEF_TOGETHER;
    columns[SELF].brief_rank = BRIEF_LAST; // No other column has the time.
  }
  memcpy(&columns[FIRST_TEXT], TEXT_COLUMNS[breakdown], sizeof TEXT_COLUMNS[breakdown]);
  TextTable table = {
      .terminal = figures->terminal, .columns = columns, .column_count = COLUMN_COUNT};
  for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
    Cell cells[COLUMN_COUNT] = {
        [SELF] = figures_cost(figures, row->self, row->estimates & ESTIMATE_SELF),
        [INCLUSIVE] = figures_cost(figures, row->inclusive, row->estimates & ESTIMATE_INCLUSIVE),
        [CALLS] = figures_count(figures, row->calls),
    };
    misses_fill_cells(figures, row->self, &cells[MISSES]);
    if (breakdown != BY_THREAD)
      fill_sampled_cells(figures, row, cells);
    describe_row(figures, breakdown, row, source, cells);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

static Cell recursion_cell(Figures *figures, const Row *row) {
  if (row->calls == CALLS_UNKNOWN && row->recurses)
    return (Cell){STR("yes"), STR("yes"), STYLE_PLAIN};
  return figures_count(figures, row->recursive_calls ? row->recursive_calls : CALLS_UNKNOWN);
}

void report_print_calls(Figures *figures, const char *title, RowList rows) {
  enum { COST, BESIDE, COUNT = BESIDE + SAMPLED_COLUMNS, RECURSIVE, NAME, WHERE, COLUMNS };
  TextColumn columns[COLUMNS] = {
      [COST] = {"Inclusive", .brief_rank = 3},      [COUNT] = {"Calls", .brief_rank = 1},
      [RECURSIVE] = {"Recursive", .brief_rank = 1}, [NAME] = {title, CUT_NAME, 28, 0},
      [WHERE] = {"Where", CUT_START, 16, 4},
  };
  sampled_fill_columns(figures, &columns[BESIDE]);
  TextTable table = {.terminal = figures->terminal, .columns = columns, .column_count = COLUMNS};
  for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
    Cell cells[COLUMNS] = {
        [COST] = figures_cost(figures, row->inclusive, row->estimates & ESTIMATE_INCLUSIVE),
        [COUNT] = row->is_inlined ? (Cell){STR("inlined"), STR("inlined"), STYLE_DIM}
                                  : figures_count(figures, row->calls),
        [RECURSIVE] = recursion_cell(figures, row),
        [NAME] = {.text = row->name},
        [WHERE] = report_place_cell(figures, row),
    };
    sampled_fill_cells(figures, row->inclusive, WITH_ERROR | WITH_TIMES, &cells[BESIDE]);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

void report_print_left_out(Figures *figures, Page page) {
  if (!page.left_out)
    return;
  Str rows = figures_plural(figures, (int64_t)page.left_out, "more row");
  if (page.left_out_self)
    rows = str_format(&figures->terminal->arena, "%s with %s of the total", rows.data,
                      figures_percent(figures, page.left_out_self, false).data);
  terminal_say(figures->terminal, STYLE_DIM, "%s %s (--all shows them)",
               figures->terminal->glyphs->ellipsis, rows.data);
}
