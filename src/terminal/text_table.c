#include "terminal/text_table.h"

#include "query/names.h"

// With no limit to the width, a rare long text pushes its own row out rather than all of them.
enum { GAP = 2, WIDEST_PADDED = 56 };

typedef struct {
  size_t width; // 0 if the column is left out.
  bool is_brief;
} Layout;

void text_table_add(TextTable *table, const Cell *cells) {
  Arena *arena = &table->terminal->arena;
  for (size_t i = 0; i < table->column_count; i++)
    VEC_PUSH(&table->cells, (Cell){terminal_clean(arena, cells[i].text),
                                   terminal_clean(arena, cells[i].brief), cells[i].style});
}

static size_t natural_width(const TextTable *table, size_t column, bool is_brief) {
  size_t widest = 0;
  for (size_t i = column; i < table->cells.count; i += table->column_count) {
    const Cell *cell = &table->cells.items[i];
    size_t width = terminal_width(is_brief ? cell->brief : cell->text);
    if (width > widest)
      widest = width;
  }
  size_t title = terminal_width(str_from(table->columns[column].title));
  return widest && title > widest ? title : widest;
}

static size_t total_width(const TextTable *table, const Layout *layouts, bool is_squeezed) {
  size_t total = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    const TextColumn *column = &table->columns[i];
    size_t width = layouts[i].width;
    if (is_squeezed && column->cut != CUT_NEVER && width > column->least_width)
      width = column->least_width;
    if (width)
      total += width + (total ? GAP : 0);
  }
  return total;
}

static void turn_brief(const TextTable *table, Layout *layouts) {
  for (unsigned rank = 1; rank <= table->column_count; rank++) {
    bool has_turned = false;
    for (size_t i = 0; i < table->column_count; i++)
      if (table->columns[i].brief_rank == rank &&
          ((has_turned && rank == BRIEF_TOGETHER) ||
           total_width(table, layouts, true) > table->terminal->width)) {
        layouts[i] = (Layout){natural_width(table, i, true), true};
        has_turned = true;
      }
  }
}

// Narrows the column that is widest for its least width, so that they keep their proportions.
static bool narrow_one(const TextTable *table, Layout *layouts) {
  Layout *widest = NULL;
  size_t widest_least = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t least = table->columns[i].least_width;
    if (table->columns[i].cut != CUT_NEVER && layouts[i].width &&
        (!widest || layouts[i].width * widest_least > widest->width * least)) {
      widest = &layouts[i];
      widest_least = least;
    }
  }
  if (widest)
    widest->width--;
  return widest;
}

static void lay_out(const TextTable *table, Layout *layouts) {
  size_t limit = table->terminal->width;
  for (size_t i = 0; i < table->column_count; i++) {
    size_t width = natural_width(table, i, false);
    size_t most = limit == WIDTH_UNLIMITED ? WIDEST_PADDED : limit;
    layouts[i].width = table->columns[i].cut != CUT_NEVER && width > most ? most : width;
  }
  turn_brief(table, layouts);
  while (total_width(table, layouts, false) > limit && narrow_one(table, layouts))
    continue;
}

static Str fit(Terminal *terminal, Str text, size_t width, Cut cut) {
  if (terminal->width == WIDTH_UNLIMITED || terminal_width(text) <= width)
    return text;
  const char *ellipsis = terminal->glyphs->ellipsis;
  if (cut == CUT_NAME) {
    Arena *arena = &terminal->arena;
    text = name_replace_templates(arena, text, str_format(arena, "<%s>", ellipsis));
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
  size_t head_room = cut == CUT_END ? room : cut == CUT_NAME ? room * 2 / 5 : 0;
  Str head = terminal_head(text, head_room), tail = terminal_tail(text, room - head_room);
  return str_format(&terminal->arena, "%.*s%s%.*s", STR_ARGS(head), ellipsis, STR_ARGS(tail));
}

static void print_row(const TextTable *table, const Layout *layouts, const Cell *cells) {
  Terminal *terminal = table->terminal;
  size_t spaces = 0; // Held back, so that no line ends in them.
  for (size_t i = 0; i < table->column_count; i++) {
    if (!layouts[i].width)
      continue;
    Cut cut = table->columns[i].cut;
    Str text =
        fit(terminal, layouts[i].is_brief ? cells[i].brief : cells[i].text, layouts[i].width, cut);
    size_t width = terminal_width(text);
    size_t padding = width < layouts[i].width ? layouts[i].width - width : 0;
    if (cut == CUT_NEVER)
      spaces += padding;
    if (text.size) {
      for (; spaces; spaces--)
        putc_unlocked(' ', terminal->stream);
      terminal_write(terminal, cells[i].style, text);
    }
    spaces += GAP + (cut == CUT_NEVER ? 0 : padding);
  }
  fputc('\n', terminal->stream);
}

void text_table_print(TextTable *table) {
  Arena *arena = &table->terminal->arena;
  Layout *layouts = arena_new(arena, table->column_count, sizeof *layouts);
  lay_out(table, layouts);
  Cell *titles = arena_new(arena, table->column_count, sizeof *titles);
  bool has_titles = false;
  for (size_t i = 0; i < table->column_count; i++) {
    Str title = str_from(table->columns[i].title);
    titles[i] = (Cell){title, title, STYLE_BOLD};
    has_titles |= title.size && layouts[i].width;
  }
  flockfile(table->terminal->stream);
  if (has_titles)
    print_row(table, layouts, titles);
  for (size_t i = 0; i < table->cells.count; i += table->column_count)
    print_row(table, layouts, &table->cells.items[i]);
  funlockfile(table->terminal->stream);
  VEC_FREE(&table->cells);
}
