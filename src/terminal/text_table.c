#include "terminal/text_table.h"

#include "query/names.h"
#include "terminal/markdown.h"

#include <sys/param.h>

// With no limit to the width, a rare long text pushes its own row out rather than all of them.
enum { GAP = 2, WIDEST_PADDED = 56 };
#define TITLE_ROW SIZE_MAX

// A cell that is clean and measured.
typedef struct {
  Str text, brief;
  uint32_t width;
  Style style;
} KeptCell;

// It ends at its last cell that is not empty, so a column that is never used costs nothing.
struct ColumnCells {
  VEC(KeptCell) cells;
  size_t width;
};

void text_table_add(TextTable *table, const Cell *cells) {
  Arena *arena = &table->terminal->arena;
  if (!table->by_column)
    table->by_column = arena_new(arena, table->column_count, sizeof *table->by_column);
  for (size_t i = 0; i < table->column_count; i++) {
    if (!cells[i].text.size && !cells[i].brief.size)
      continue;
    ColumnCells *column = &table->by_column[i];
    Str text = terminal_clean(arena, cells[i].text);
    KeptCell cell = {text, cells[i].brief, (uint32_t)terminal_width(text), cells[i].style};
    if (column->cells.count < table->row_count)
      VEC_RESIZE(&column->cells, table->row_count);
    VEC_PUSH(&column->cells, cell);
    column->width = MAX(column->width, cell.width);
  }
  table->row_count++;
}

static size_t natural_width(const TextTable *table, size_t column) {
  size_t widest = table->by_column[column].width;
  return widest ? MAX(widest, terminal_width(str_from(table->columns[column].title))) : 0;
}

static void use_brief_texts(const TextTable *table, ColumnCells *column) {
  column->width = 0;
  VEC_EACH (cell, &column->cells) {
    cell->text = terminal_clean(&table->terminal->arena, cell->brief);
    cell->width = (uint32_t)terminal_width(cell->text);
    column->width = MAX(column->width, cell->width);
  }
}

// A column of width 0 is left out.
static size_t total_width(const TextTable *table, const size_t *widths, bool is_squeezed) {
  size_t total = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    const TextColumn *column = &table->columns[i];
    size_t width = widths[i];
    if (is_squeezed && column->cut != CUT_NEVER && width > column->least_width)
      width = column->least_width;
    if (width)
      total += width + (total ? GAP : 0);
  }
  return total;
}

static void turn_brief(const TextTable *table, size_t *widths) {
  for (unsigned rank = 1; rank <= table->column_count; rank++) {
    bool has_turned = false;
    for (size_t i = 0; i < table->column_count; i++)
      if (table->columns[i].brief_rank == rank &&
          ((has_turned && rank == BRIEF_TOGETHER) ||
           total_width(table, widths, true) > table->terminal->width)) {
        use_brief_texts(table, &table->by_column[i]);
        widths[i] = natural_width(table, i);
        has_turned = true;
      }
  }
}

// Narrows the column that is widest for its least width, so that they keep their proportions.
static bool narrow_one(const TextTable *table, size_t *widths) {
  size_t *widest = NULL;
  size_t widest_least = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t least = table->columns[i].least_width;
    if (table->columns[i].cut != CUT_NEVER && widths[i] &&
        (!widest || widths[i] * widest_least > *widest * least)) {
      widest = &widths[i];
      widest_least = least;
    }
  }
  if (widest)
    --*widest;
  return widest;
}

static void lay_out(const TextTable *table, size_t *widths) {
  size_t limit = table->terminal->width;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t width = natural_width(table, i);
    size_t most = limit == WIDTH_UNLIMITED ? WIDEST_PADDED : limit;
    widths[i] = table->columns[i].cut != CUT_NEVER && width > most ? most : width;
  }
  turn_brief(table, widths);
  while (total_width(table, widths, false) > limit && narrow_one(table, widths))
    continue;
}

static Str shorten(Terminal *terminal, Str text, size_t width, Cut cut) {
  const char *ellipsis = terminal->glyphs->ellipsis;
  if (cut == CUT_NAME) {
    Arena *arena = &terminal->arena;
    text = name_replace_templates(arena, name_without_trait(arena, text),
                                  str_format(arena, "<%s>", ellipsis));
    if (terminal_width(text) <= width)
      return text;
    if (name_class(text).size)
      cut = CUT_START;
  }
  size_t marker = terminal_width(str_from(ellipsis));
  if (width <= marker)
    return terminal_head(text, width);
  size_t room = width - marker;
  // The end of a name says the most.
  size_t head_room = cut == CUT_START ? 0 : cut == CUT_NAME ? room * 2 / 5 : room;
  Str head = terminal_head(text, head_room), tail = terminal_tail(text, room - head_room);
  return str_format(&terminal->arena, "%.*s%s%.*s", STR_ARGS(head), ellipsis, STR_ARGS(tail));
}

static KeptCell cell_at(const TextTable *table, size_t column, size_t row) {
  if (row == TITLE_ROW) {
    Str title = str_from(table->columns[column].title);
    return (KeptCell){title, .width = (uint32_t)terminal_width(title), .style = STYLE_BOLD};
  }
  __auto_type cells = &table->by_column[column].cells;
  return row < cells->count ? cells->items[row] : (KeptCell){0};
}

static void print_row(const TextTable *table, const size_t *widths, size_t row) {
  Terminal *terminal = table->terminal;
  size_t spaces = 0; // Held back, so that no line ends in them.
  for (size_t i = 0; i < table->column_count; i++) {
    if (!widths[i])
      continue;
    Cut cut = table->columns[i].cut;
    KeptCell cell = cell_at(table, i, row);
    if (cell.width > widths[i] && terminal->width != WIDTH_UNLIMITED) {
      cell.text = shorten(terminal, cell.text, widths[i], cut);
      cell.width = (uint32_t)terminal_width(cell.text);
    }
    size_t padding = cell.width < widths[i] ? widths[i] - cell.width : 0;
    if (cut == CUT_NEVER)
      spaces += padding;
    if (cell.text.size) {
      for (; spaces; spaces--)
        putc_unlocked(' ', terminal->stream);
      terminal_write(terminal, cell.style, cell.text);
    }
    spaces += GAP + (cut == CUT_NEVER ? 0 : padding);
  }
  putc_unlocked('\n', terminal->stream);
}

// Figures stand on the right. Texts that may be cut are the user's, and are set as code.
static void print_markdown_row(const TextTable *table, const size_t *widths, size_t row) {
  FILE *stream = table->terminal->stream;
  for (size_t i = 0; i < table->column_count; i++) {
    if (!widths[i])
      continue;
    KeptCell cell = cell_at(table, i, row);
    const TextColumn *column = &table->columns[i];
    bool is_code =
        column->cut != CUT_NEVER && column->cut != CUT_PROSE && row != TITLE_ROW && cell.text.size;
    const char *mark = cell.style == STYLE_HOT && cell.text.size ? "**" : "";
    fprintf(stream, "| %s", mark);
    (is_code ? markdown_write_code : markdown_write_text)(stream, cell.text);
    fprintf(stream, "%s ", mark);
  }
  fputs("|\n", stream);
  for (size_t i = 0; i < table->column_count && row == TITLE_ROW; i++)
    fputs(!widths[i] ? "" : table->columns[i].cut == CUT_NEVER ? "|--:" : "|---", stream);
  fputs(row == TITLE_ROW ? "|\n" : row + 1 == table->row_count ? "\n" : "", stream);
}

void text_table_print(TextTable *table) {
  if (!table->row_count)
    return;
  size_t *widths = arena_new(&table->terminal->arena, table->column_count, sizeof *widths);
  lay_out(table, widths);
  bool has_titles = false;
  for (size_t i = 0; i < table->column_count; i++)
    has_titles |= widths[i] && cell_at(table, i, TITLE_ROW).width;
  flockfile(table->terminal->stream);
  __auto_type print = table->terminal->is_markdown ? print_markdown_row : print_row;
  if (has_titles)
    print(table, widths, TITLE_ROW);
  for (size_t row = 0; row < table->row_count; row++)
    print(table, widths, row);
  funlockfile(table->terminal->stream);
  for (size_t i = 0; i < table->column_count; i++)
    VEC_FREE(&table->by_column[i].cells);
  table->by_column = NULL;
  table->row_count = 0;
}
