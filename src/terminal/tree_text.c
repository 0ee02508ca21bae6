#include "terminal/tree_text.h"

#include "base/memory.h"
#include "terminal/report_text.h"
#include "terminal/sampled_cells.h"

enum { WIDEST_INDENT = 120, LEAST_NAME_WIDTH = 24, LEAST_FIGURES_WIDTH = 24, SLIGHT_PART = 100 };

typedef struct {
  Figures *figures;
  const CallPaths *paths;
  uint32_t *last_child; // By node: the last that has a row, or 0.
  uint32_t *left_out;   // By node: how many of its children no row stands for.
  bool *goes_on;        // By depth: more siblings follow the latest node there.
  size_t levels, step;  // How many levels are indented, and by how many columns each.
  bool showed_recursion, showed_remainder;
} Printer;

// A remainder that is slight, or has no siblings, is only a note beside its parent's name.
static bool has_row(const Printer *printer, uint32_t index) {
  const TreeNode *nodes = printer->paths->tree.nodes, *node = &nodes[index];
  EventId event = printer->figures->event;
  return !node->remainder ||
         (node->parent + 1 != index &&
          value_magnitude(node->cost[event]) > value_magnitude(nodes->cost[event]) / SLIGHT_PART);
}

static void survey(Printer *printer) {
  const CallTree *tree = &printer->paths->tree;
  Terminal *terminal = printer->figures->terminal;
  printer->last_child = arena_new(&terminal->arena, tree->count, sizeof(uint32_t));
  printer->left_out = arena_new(&terminal->arena, tree->count, sizeof(uint32_t));
  size_t deepest = 0;
  for (uint32_t index = 1; index < tree->count; index++) {
    const TreeNode *node = &tree->nodes[index];
    if (has_row(printer, index))
      printer->last_child[node->parent] = index;
    else if (node->cost[printer->figures->event])
      printer->left_out[node->parent] = node->remainder;
    if (has_row(printer, index) && node->depth > deepest)
      deepest = node->depth;
  }
  size_t others = LEAST_NAME_WIDTH + LEAST_FIGURES_WIDTH;
  size_t room = terminal->width > others ? terminal->width - others : 1;
  room = room < WIDEST_INDENT ? room : WIDEST_INDENT;
  printer->step = 2 * deepest <= room ? 2 : 1;
  printer->levels = deepest < room ? deepest : room;
  printer->goes_on = arena_new(&terminal->arena, deepest + 1, sizeof(bool));
}

// Past the levels that there is room for, the depth is given as a number.
static Str indent(const Printer *printer, const TreeNode *node) {
  Terminal *terminal = printer->figures->terminal;
  const Glyphs *glyphs = terminal->glyphs;
  AUTO_VEC VEC(char) text = {0};
  for (size_t depth = 1; depth <= node->depth && depth <= printer->levels; depth++) {
    bool goes_on = printer->goes_on[depth];
    const char *glyph = goes_on ? glyphs->trunk : " ";
    if (depth == node->depth)
      glyph = goes_on ? glyphs->branch : glyphs->last_branch;
    while (*glyph)
      VEC_PUSH(&text, *glyph++);
    if (printer->step > 1)
      VEC_PUSH(&text, ' ');
  }
  VEC_PUSH(&text, '\0');
  return node->depth > printer->levels
             ? str_format(&terminal->arena, "%s%u: ", text.items, node->depth)
             : str_copy(&terminal->arena, str_from(text.items));
}

static Cell name_cell(Printer *printer, uint32_t index, const Row *row) {
  Terminal *terminal = printer->figures->terminal;
  const Glyphs *glyphs = terminal->glyphs;
  const TreeNode *node = &printer->paths->tree.nodes[index];
  bool is_recursive = node->is_reentry || node->is_folded;
  printer->showed_recursion |= is_recursive;
  printer->showed_remainder |= node->remainder || printer->left_out[index];
  Str text = str_format(&terminal->arena, "%s%.*s%s%s%s", indent(printer, node).data,
                        STR_ARGS(row->name), row->is_inlined ? " (inlined)" : "",
                        is_recursive ? " " : "", is_recursive ? glyphs->recursion : "");
  if (printer->left_out[index])
    text = str_format(&terminal->arena, "%s (+%u)", text.data, printer->left_out[index]);
  return (Cell){.text = text, .style = node->remainder ? STYLE_DIM : STYLE_PLAIN};
}

static void print_rows(Printer *printer) {
  Figures *figures = printer->figures;
  const CallPaths *paths = printer->paths;
  bool is_down = paths->direction == TO_CALLEES;
  enum { COST, BESIDE, SELF = BESIDE + SAMPLED_COLUMNS, CALLS, NAME, WHERE, COLUMN_COUNT };
  TextColumn columns[COLUMN_COUNT] = {
      [COST] = {is_down ? "Inclusive" : "Cost", .brief_rank = 2},
      [SELF] = {"Self", .brief_rank = 1},
      [CALLS] = {"Calls", .brief_rank = 2},
      [NAME] = {is_down ? "Function, over its callees" : "Function, over its callers", CUT_END,
                printer->levels * printer->step + LEAST_NAME_WIDTH, 0},
      [WHERE] = {"Where", CUT_START, 18, 3},
  };
  sampled_fill_columns(figures, &columns[BESIDE]);
  for (size_t column = BESIDE; column < SELF; column++)
    columns[column].brief_rank = BRIEF_TOGETHER;
  TextTable table = {
      .terminal = figures->terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  for (uint32_t index = 0; index < paths->tree.count; index++) {
    const TreeNode *node = &paths->tree.nodes[index];
    if (!has_row(printer, index))
      continue;
    printer->goes_on[node->depth] = printer->last_child[node->parent] != index;
    Row row = call_paths_row(&figures->terminal->arena, figures->graph, node, paths->root);
    Cell self = {0};
    if (is_down && (row.names_function || node->own[figures->event]))
      self = figures_cost(figures, node->own, node->own_is_estimate);
    Cell cells[COLUMN_COUNT] = {
        [COST] = figures_cost(figures, node->cost, node->is_estimate),
        [SELF] = self,
        [CALLS] = figures_count(figures, row.calls),
        [NAME] = name_cell(printer, index, &row),
        [WHERE] = report_place_cell(figures, &row),
    };
    sampled_fill_cells(figures, node->cost, WITH_ERROR | WITH_TIMES, &cells[BESIDE]);
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

static void print_notes(const Printer *printer) {
  Figures *figures = printer->figures;
  Terminal *terminal = figures->terminal;
  const CallPaths *paths = printer->paths;
  fputc('\n', terminal->stream);
  if (paths->tree.is_exact)
    terminal_say(terminal, STYLE_DIM, "These paths are exact: they come from recorded stacks.");
  if (paths->merged && paths->merged[figures->event])
    terminal_say(
        terminal, STYLE_DIM, "%s of the total is in %s, whose whole paths were not recorded.",
        figures_percent(figures, paths->merged[figures->event], false).data, MERGED_NAME.data);
  int64_t elsewhere =
      call_paths_elsewhere(&terminal->arena, figures->graph, paths->tree.nodes)[figures->event];
  if (elsewhere)
    terminal_say(terminal, STYLE_DIM,
                 "Another %s of the total ran under %.*s, in calls that were folded back to a "
                 "function above it, or merged.",
                 figures_percent(figures, elsewhere, false).data, STR_ARGS(paths->root->name));
  if (printer->showed_recursion)
    terminal_say(terminal, STYLE_DIM, "%s marks where recursion is folded.",
                 terminal->glyphs->recursion);
  if (printer->showed_remainder)
    terminal_say(terminal, STYLE_DIM,
                 "(+N) and \"N more\" count the smaller %s; --threshold or --all shows them.",
                 paths->direction == TO_CALLEES ? "callees" : "callers");
}

void tree_print(Figures *figures, const CallPaths *paths) {
  Printer printer = {.figures = figures, .paths = paths};
  survey(&printer);
  print_rows(&printer);
  print_notes(&printer);
}
