#include "terminal/annotate_text.h"

#include "base/decimal.h"
#include "terminal/loop_text.h"
#include "terminal/misses.h"
#include "terminal/report_text.h"
#include "terminal/sampled_cells.h"

// Inlined calls below this part of the annotated cost would only be clutter.
static const double LEAST_INLINED_SHARE = 0.005;

enum { IDLE_CONTEXT = 3 };
enum {
  SELF,
  INCLUSIVE,
  SAMPLED,
  MISSES = SAMPLED + SAMPLED_COLUMNS,
  NUMBER = MISSES + MISS_COLUMNS,
  LOOPS,
  SOURCE,
  COLUMN_COUNT
};

Cell annotate_cost(Figures *figures, const int64_t *values, bool is_estimate) {
  return values[figures->event] ? figures_cost(figures, values, is_estimate) : (Cell){0};
}

Str annotate_describe_call(Figures *figures, const Row *call) {
  Arena *arena = &figures->terminal->arena;
  Str count = STR("");
  if (call->is_inlined)
    count = STR("inlined ");
  else if (call->calls != CALLS_UNKNOWN)
    count = str_format(arena, "%s to ", figures_plural(figures, call->calls, "call").data);
  Str recursion = STR("");
  if (call->calls == CALLS_UNKNOWN ? call->recurses
                                   : call->recursive_calls == call->calls && call->calls)
    recursion = STR(" (recursive)");
  else if (call->recursive_calls)
    recursion =
        str_format(arena, " (%s recursive)", decimal_grouped(call->recursive_calls, 0).text);
  return str_format(arena, "%s %s%.*s%s", figures->terminal->glyphs->call, count.data,
                    STR_ARGS(call->name), recursion.data);
}

typedef struct {
  Figures *figures;
  TextTable table;
  double least_inlined;
  RowList loops;
  uint32_t mark_width;
  LoopMarks marks; // For the rows below the last line.
} Printer;

static Cell marks_cell(const Printer *printer, LoopMarks marks) {
  return loop_marks_cell(printer->figures, marks, printer->mark_width);
}

static int indent_of(Str text) {
  size_t size = 0;
  while (size < text.size && (text.data[size] == ' ' || text.data[size] == '\t'))
    size++;
  return (int)size;
}

static void add_call(Printer *printer, const AnnotatedLine *line, const Row *call) {
  Figures *figures = printer->figures;
  Cell cells[COLUMN_COUNT] = {
      [INCLUSIVE] = annotate_cost(figures, call->inclusive, call->estimates),
      [LOOPS] = marks_cell(printer, printer->marks),
      [SOURCE] = {.text = str_format(&figures->terminal->arena, "%.*s%s%s", indent_of(line->text),
                                     line->text.data, call->via.size ? "  " : "",
                                     annotate_describe_call(figures, call).data),
                  .style = STYLE_ACCENT},
  };
  sampled_fill_cells(figures, call->inclusive, WITH_TIMES, &cells[SAMPLED]);
  for (size_t column = INCLUSIVE; column < MISSES; column++)
    cells[column].style = STYLE_DIM;
  text_table_add(&printer->table, cells);
}

static bool is_worth_showing(const Printer *printer, const Row *call) {
  return call->recurses ||
         (double)call->inclusive[printer->figures->event] >= printer->least_inlined;
}

// The calls that inlined code makes stand beneath it, since they are part of its cost.
static void add_calls(Printer *printer, const AnnotatedLine *line) {
  if (!line->calls.count)
    return;
  const Row *first = line->calls.items, *end = first + line->calls.count;
  for (const Row *call = first; call != end; call++) {
    if (call->via.size || (call->is_inlined && !is_worth_showing(printer, call)))
      continue;
    add_call(printer, line, call);
    for (const Row *inner = first; call->is_inlined && inner != end; inner++)
      if (str_equal(inner->via, call->name) && is_worth_showing(printer, inner))
        add_call(printer, line, inner);
  }
}

static void add_line(Printer *printer, const AnnotatedLine *line) {
  Figures *figures = printer->figures;
  const Row *row = &line->row;
  LoopMarks marks = loop_marks_of_line(printer->loops, row->file_id, row->line, NULL);
  printer->marks = loop_marks_continued(marks);
  Cell cells[COLUMN_COUNT] = {
      [SELF] = annotate_cost(figures, row->self, row->estimates & ESTIMATE_SELF),
      [INCLUSIVE] = annotate_cost(figures, row->inclusive, row->estimates & ESTIMATE_INCLUSIVE),
      [NUMBER] = {.text = str_format(&figures->terminal->arena, "%u", row->line),
                  .style = STYLE_DIM},
      [LOOPS] = marks_cell(printer, marks),
      [SOURCE] = {.text = line->text},
  };
  misses_fill_cells(figures, row->inclusive, &cells[MISSES]);
  sampled_fill_cells(figures, row->inclusive, WITH_ERROR | WITH_TIMES, &cells[SAMPLED]);
  if (cells[INCLUSIVE].style == STYLE_HOT)
    cells[SOURCE].style = STYLE_BOLD;
  if (!row->line) {
    cells[NUMBER].text = STR("");
    cells[SOURCE] = (Cell){.text = STR("(code with no line)"), .style = STYLE_DIM};
  }
  text_table_add(&printer->table, cells);
  add_calls(printer, line);
}

static bool is_near_cost(const Printer *printer, const AnnotatedLine *lines, size_t count,
                         size_t at) {
  for (size_t i = at > IDLE_CONTEXT ? at - IDLE_CONTEXT : 0; i < count && i <= at + IDLE_CONTEXT;
       i++)
    if (!values_are_zero(lines[i].row.inclusive, printer->figures->graph->width) ||
        lines[i].calls.count)
      return true;
  return at == 0;
}

static void print_file(Printer *printer, const AnnotatedLine *lines, size_t count) {
  Terminal *terminal = printer->figures->terminal;
  bool has_text = false;
  for (size_t i = 0; i < count; i++)
    has_text |= lines[i].text.size > 0;
  fputc('\n', terminal->stream);
  if (lines->row.file.size)
    terminal_say(terminal, STYLE_BOLD, "%.*s", STR_ARGS(lines->row.file));
  if (!has_text && lines[count - 1].row.line)
    terminal_say(terminal, STYLE_WARM,
                 "This file is not to be found; --source-dir says where it is.");

  uint32_t previous = 0;
  for (size_t i = 0; i < count; i++) {
    if (!is_near_cost(printer, lines, count, i))
      continue;
    if (has_text && previous && lines[i].row.line != previous + 1)
      text_table_add(&printer->table,
                     (Cell[COLUMN_COUNT]){[NUMBER] = {.text = str_from(terminal->glyphs->ellipsis),
                                                      .style = STYLE_DIM},
                                          [LOOPS] = marks_cell(printer, printer->marks)});
    add_line(printer, &lines[i]);
    previous = lines[i].row.line;
  }
  text_table_print(&printer->table);
}

static void print_inlined(Printer *printer, const AnnotatedLine *lines, size_t count, size_t top,
                          SourceText *source) {
  Figures *figures = printer->figures;
  Arena *arena = &figures->terminal->arena;
  RowList rows = {arena_new(arena, count, sizeof(Row)), 0};
  for (size_t i = 0; i < count; i++)
    if (lines[i].row.self[figures->event])
      rows.items[rows.count++] = lines[i].row;
  if (!rows.count)
    return;
  // Without the chain of inlined calls, the own lines do not show what these lines call.
  SortKey sort = figures->graph->profile->inlines.count > 1 ? SORT_SELF : SORT_INCLUSIVE;
  Paging paging = {.event = figures->event, .sort = sort, .top = top};
  Page page = rows_page(arena, figures->graph, rows, &paging);
  fputc('\n', figures->terminal->stream);
  terminal_say(figures->terminal, STYLE_BOLD, "Code inlined into these lines");
  report_print_rows(figures, BY_LINE, page.rows, source);
  report_print_left_out(figures, page);
}

void annotate_print_source(Figures *figures, Annotation annotation, RowList loops,
                           SourceText *source, size_t top) {
  TextColumn columns[COLUMN_COUNT] = {
      [SELF] = {"Self", .brief_rank = 1},
      [INCLUSIVE] = {"Inclusive", .brief_rank = 2},
      [NUMBER] = {.title = "Line"},
      [SOURCE] = {"Source", CUT_END, 56, 0},
  };
  misses_fill_columns(&columns[MISSES]);
  sampled_fill_columns(figures, &columns[SAMPLED]);
  Printer printer = {
      .figures = figures,
      .loops = loops,
      .mark_width = loop_marks_width(loops),
      .table = {.terminal = figures->terminal, .columns = columns, .column_count = COLUMN_COUNT},
  };
  const AnnotatedLine *lines = annotation.lines;
  size_t own_count = 0;
  for (; own_count < annotation.count && lines[own_count].is_own; own_count++)
    printer.least_inlined +=
        LEAST_INLINED_SHARE * (double)lines[own_count].row.inclusive[figures->event];

  for (size_t start = 0, end = 0; start < own_count; start = end) {
    while (end < own_count && lines[end].row.file_id == lines[start].row.file_id)
      end++;
    print_file(&printer, lines + start, end - start);
  }
  print_inlined(&printer, lines + own_count, annotation.count - own_count, top, source);
}
