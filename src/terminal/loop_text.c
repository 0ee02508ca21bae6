#include "terminal/loop_text.h"

#include "base/decimal.h"
#include "query/names.h"
#include "terminal/misses.h"
#include "terminal/report_text.h"

#include <inttypes.h>

enum {
  SELF,
  MISSES,
  INCLUSIVE = MISSES + MISS_COLUMNS,
  ENTRIES,
  ITERATIONS,
  TRIPS,
  VECTOR,
  DEPTH,
  PLACE,
  FUNCTION,
  SOURCE,
  COLUMN_COUNT
};

enum { TENTHS = 10, LEAST_WHOLE_TRIPS = 100 };

static Cell trips_cell(Figures *figures, const Loop *loop) {
  int64_t tenths = loop_trip_tenths(loop);
  if (tenths >= (int64_t)LEAST_WHOLE_TRIPS * TENTHS)
    return figures_count(figures, (tenths + TENTHS / 2) / TENTHS);
  Str text = tenths < 0
                 ? STR("-")
                 : str_copy(&figures->terminal->arena, str_from(decimal_grouped(tenths, 1).text));
  return (Cell){.text = text, .brief = text};
}

static Str vector_text(Figures *figures, const Loop *loop) {
  int64_t tenths = loop_vector_tenths(loop);
  return tenths < 0 ? STR("?")
                    : str_format(&figures->terminal->arena, "%" PRId64 "%%",
                                 (tenths + TENTHS / 2) / TENTHS);
}

// Without lines, the header's address tells a function's loops apart.
static Str place_text(Figures *figures, const Row *row, bool names_file) {
  Arena *arena = &figures->terminal->arena;
  const LoopFacts *facts = row->loop;
  if (!row->line)
    return str_format(arena, "%.*s+0x%" PRIx64, STR_ARGS(name_of_path(row->object)),
                      facts->loop->address);
  Str file = names_file ? str_format(arena, "%.*s:", STR_ARGS(name_of_path(row->file))) : STR("");
  if (facts->first_line == facts->last_line)
    return str_format(arena, "%s%u", file.data, row->line);
  return str_format(arena, "%s%u-%u", file.data, facts->first_line, facts->last_line);
}

static Str source_text(Figures *figures, const Row *row, SourceText *source) {
  const Row *origin = &row->loop->origin;
  Str text = source_text_trimmed(source, row->file_id, row->line);
  if (!origin->name.size)
    return text;
  return str_format(&figures->terminal->arena, "%.*s%s(in %.*s, %s)", STR_ARGS(text),
                    text.size ? "  " : "", STR_ARGS(origin->name),
                    figures_place(figures, origin).data);
}

static void fill_cells(Figures *figures, const Row *row, SourceText *source, Cell *cells) {
  const Loop *loop = row->loop->loop;
  cells[SELF] = figures_cost(figures, row->self, row->estimates & ESTIMATE_SELF);
  misses_fill_cells(figures, row->self, &cells[MISSES]);
  cells[INCLUSIVE] = figures_cost(figures, row->inclusive, row->estimates & ESTIMATE_INCLUSIVE);
  cells[ENTRIES] = figures_count(figures, loop->entries);
  cells[ITERATIONS] = figures_count(figures, loop->iterations);
  cells[ITERATIONS].brief = STR("");
  cells[TRIPS] = trips_cell(figures, loop);
  cells[VECTOR] = (Cell){.text = vector_text(figures, loop)};
  cells[PLACE] = (Cell){.text = place_text(figures, row, true)};
  cells[FUNCTION] = (Cell){.text = row->name, .style = STYLE_DIM};
  cells[SOURCE] = (Cell){.text = source_text(figures, row, source)};
}

static TextTable table_new(Figures *figures, TextColumn *columns) {
  columns[SELF] = (TextColumn){"Self", .brief_rank = 2};
  misses_fill_columns(&columns[MISSES]);
  columns[INCLUSIVE] = (TextColumn){"Inclusive", .brief_rank = 1};
  columns[ENTRIES] = (TextColumn){"Entries", .brief_rank = 1};
  columns[ITERATIONS] = (TextColumn){"Iterations", .brief_rank = 2};
  columns[TRIPS] = (TextColumn){"Trips", .brief_rank = 1};
  columns[VECTOR] = (TextColumn){.title = "Vector"};
  columns[DEPTH] = (TextColumn){"Depth", .brief_rank = 2};
  columns[PLACE] = (TextColumn){"Loop", CUT_START, 20, 0};
  columns[FUNCTION] = (TextColumn){"Function", CUT_NAME, 16, 5};
  columns[SOURCE] = (TextColumn){"Source", CUT_END, 28, 4};
  return (TextTable){
      .terminal = figures->terminal, .columns = columns, .column_count = COLUMN_COUNT};
}

static void explain_unknown_classes(Figures *figures, RowList rows) {
  VEC_EACH (row, &rows)
    if (loop_vector_tenths(row->loop->loop) < 0) {
      terminal_say(figures->terminal, STYLE_DIM,
                   "? marks a vector share that needs the machine code, which is not at hand.");
      return;
    }
}

void loop_print_page(Figures *figures, Page page, SourceText *source) {
  TextColumn columns[COLUMN_COUNT] = {0};
  TextTable table = table_new(figures, columns);
  VEC_EACH (row, &page.rows) {
    Cell cells[COLUMN_COUNT] = {0};
    fill_cells(figures, row, source, cells);
    cells[DEPTH].text = str_format(&figures->terminal->arena, "%u", row->loop->loop->depth);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
  if (page.left_out == LOOPS_UNCOUNTED)
    terminal_say(figures->terminal, STYLE_DIM, "%s more rows (--all shows them)",
                 figures->terminal->glyphs->ellipsis);
  else
    report_print_left_out(figures, page);
  explain_unknown_classes(figures, page.rows);
  if (!page.rows.count && !page.left_out)
    terminal_say(figures->terminal, STYLE_PLAIN, "No such loop went round twice.");
}

void loop_print_outline(Figures *figures, RowList outline, SourceText *source, int64_t least_cost) {
  if (!outline.count)
    return;
  Arena *arena = &figures->terminal->arena;
  TextColumn columns[COLUMN_COUNT] = {0};
  TextTable table = table_new(figures, columns);
  columns[PLACE].cut = CUT_END;
  Page page = {.rows.items = arena_new(arena, outline.count, sizeof(Row))};
  VEC_EACH (row, &outline) {
    if (value_magnitude(row->inclusive[figures->event]) < value_magnitude(least_cost)) {
      page.left_out++;
      page.left_out_self = value_sum(page.left_out_self, row->self[figures->event]);
      continue;
    }
    const LoopFacts *facts = row->loop;
    Cell cells[COLUMN_COUNT] = {0};
    fill_cells(figures, row, source, cells);
    cells[PLACE].text = str_format(arena, "%*s%s", 2 * (int)facts->level, "",
                                   place_text(figures, row, row->file_id != facts->span_file).data);
    // The name is worth a column only for a loop that was inlined here, or that is inlined there.
    if (!row->is_inlined)
      cells[FUNCTION] = (Cell){0};
    else if (facts->span_file == row->file_id && facts->span_first == facts->first_line)
      cells[FUNCTION].text = str_format(arena, "in %.*s", STR_ARGS(facts->host));
    text_table_add(&table, cells);
    page.rows.items[page.rows.count++] = *row;
  }
  fputc('\n', figures->terminal->stream);
  text_table_print(&table);
  if (page.left_out)
    terminal_say(figures->terminal, STYLE_DIM, "%s %s (--all shows them)",
                 figures->terminal->glyphs->ellipsis,
                 figures_plural(figures, (int64_t)page.left_out, "slight loop").data);
  explain_unknown_classes(figures, page.rows);
}

static const char *glyph_of(const Glyphs *glyphs, char mark) {
  switch (mark) {
  case MARK_FIRST:
    return glyphs->loop_first;
  case MARK_WITHIN:
    return glyphs->loop_within;
  case MARK_LAST:
    return glyphs->loop_last;
  case MARK_ONLY:
    return glyphs->loop_only;
  default:
    return " ";
  }
}

Cell loop_marks_cell(Figures *figures, LoopMarks marks, uint32_t width) {
  Str text = STR("");
  for (uint32_t level = 0; level < width; level++)
    text = str_format(&figures->terminal->arena, "%s%s", text.data,
                      glyph_of(figures->terminal->glyphs, marks.text[level]));
  return (Cell){.text = text, .style = STYLE_ACCENT};
}

Str loop_describe(Figures *figures, const Row *row) {
  Arena *arena = &figures->terminal->arena;
  const Loop *loop = row->loop->loop;
  Str text = str_format(arena, "loop%s%s: %s", row->line ? " at " : "",
                        row->line ? figures_place(figures, row).data : "",
                        figures_plural(figures, loop->iterations, "iteration").data);
  if (loop->entries > 1)
    text = str_format(arena, "%s, %s each time", text.data, trips_cell(figures, loop).text.data);
  return str_format(
      arena, "%s, %s inclusive", text.data,
      figures_percent(figures, row->inclusive[figures->event], row->estimates & ESTIMATE_INCLUSIVE)
          .data);
}
