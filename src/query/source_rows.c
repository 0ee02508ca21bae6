#include "query/source_rows.h"

#include <string.h>

// In lines. In its own file a function is shown whole, unless long stretches of it never ran.
// Other files, where a profile does not mark inlined code, give only a few lines each.
enum { WIDEST_GAP_AT_HOME = 60, WIDEST_GAP_ELSEWHERE = 6, CONTEXT = 2, TAB_WIDTH = 8 };

// A line of C++ may make dozens of calls, which would bury the source. Beside its costliest, a line
// lists only a few, and those only if they are a hundredth of the whole. Below a thousandth it
// lists none, and says how many there are.
enum { MOST_MAIN_CALLS = 3, MAIN_CALL_FRACTION = 100, SLIGHT_CALL_FRACTION = 1000 };

// The lines that one function has in one file.
typedef struct {
  SourceText *source;
  SourceRows *rows;
  const LineNode *function;
  uint32_t depth;
  StringId file;
  uint32_t line_count;
  uint32_t heading; // The line at which the function is defined, or 0.
  uint32_t widest_gap;
  uint32_t shown; // The last line so far, or 0.
} Section;

static size_t indentation(const Section *section, uint32_t line) {
  Str text = source_text_line(section->source, section->file, line);
  size_t width = 0;
  for (size_t i = 0; i < text.size && (text.data[i] == ' ' || text.data[i] == '\t'); i++)
    width += text.data[i] == ' ' ? 1 : TAB_WIDTH - width % TAB_WIDTH;
  return width;
}

// A function ends with a brace that is indented no more than its heading.
static bool ends_function(const Section *section, uint32_t line) {
  Str text = source_text_line(section->source, section->file, line);
  size_t outermost = line >= section->heading ? indentation(section, section->heading) : 0;
  return text.size && memchr(text.data, '}', text.size) && indentation(section, line) <= outermost;
}

static void add_row(Section *section, SourceRowKind kind, uint32_t line, const LineNode *node) {
  PlaceId place = place_of_line(section->function->place, section->file, line);
  SourceRow row = {kind, place, node, section->depth, section->file, .line = line};
  if (kind != SOURCE_LINE)
    row.place = place_within(row.place, map_pack(section->file, kind));
  if (kind == SOURCE_GAP)
    row.line = line - section->shown - 1;
  VEC_PUSH(section->rows, row);
}

static void add_line(Section *section, uint32_t line, const LineNode *node) {
  if (section->shown && line - 1 > section->shown && section->shown < section->line_count)
    add_row(section, SOURCE_GAP, line, NULL);
  add_row(section, SOURCE_LINE, line, node);
  section->shown = line;
}

static void add_idle_lines(Section *section, uint64_t first, uint64_t last) {
  if (section->shown && first <= (uint64_t)section->shown + 2) // A gap would take a row too.
    first = (uint64_t)section->shown + 1;
  for (uint64_t line = first; line <= last && line <= section->line_count; line++)
    add_line(section, (uint32_t)line, NULL);
}

// A heading may take several lines, and other tools give only a function's first line with code.
static uint32_t start_of_heading(const Section *section) {
  uint32_t first = section->heading;
  while (first > 1 && section->heading - first < CONTEXT) {
    Str above = source_text_trimmed(section->source, section->file, first - 1);
    if (!above.size || memchr(above.data, '}', above.size) || str_ends_with(above, STR(";")))
      break;
    first--;
  }
  return first;
}

static void lead_up_to(Section *section, uint32_t line) {
  bool follows_heading = section->shown < section->heading && section->heading <= line;
  uint32_t first = line > CONTEXT ? line - CONTEXT : 1;
  if (follows_heading && line - section->heading <= section->widest_gap)
    first = start_of_heading(section);
  while (first < line && !source_text_trimmed(section->source, section->file, first).size)
    first++;
  add_idle_lines(section, first, line - 1);
}

// Goes on to the next line with cost, or to the function's end, if either is near.
static void trail_off(Section *section, uint32_t next) {
  uint64_t from = section->shown;
  for (uint64_t line = from; line <= from + section->widest_gap && line <= section->line_count;
       line++)
    if (line + 1 == next || ends_function(section, (uint32_t)line)) {
      add_idle_lines(section, from + 1, line);
      return;
    }
  add_idle_lines(section, from + 1, from + CONTEXT);
}

static void add_section(Section *section, LineNode *const *lines, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t line = lines[i]->row.line;
    if (line)
      lead_up_to(section, line);
    add_line(section, line, lines[i]);
    trail_off(section, i + 1 < count ? lines[i + 1]->row.line : 0);
  }
}

static void add_lines(SourceRows *rows, SourceText *source, const LineNode *function,
                      uint32_t depth) {
  LineNode *const *lines = function->children;
  for (size_t first = 0, end = 0; first < function->child_count; first = end) {
    StringId file = lines[first]->row.file_id;
    while (end < function->child_count && lines[end]->row.file_id == file &&
           (end == first || lines[end]->row.line))
      end++;
    bool is_home = file == function->row.file_id;
    Section section = {
        .source = source,
        .rows = rows,
        .function = function,
        .depth = depth,
        .file = file,
        .line_count = source_text_line_count(source, file),
        .heading = is_home ? function->row.line : 0,
        .widest_gap = is_home ? WIDEST_GAP_AT_HOME : WIDEST_GAP_ELSEWHERE,
    };
    if (file && !is_home)
      add_row(&section, SOURCE_FILE, 0, NULL);
    add_section(&section, lines + first, end - first);
  }
}

// A recursive call has no cost of its own, however much happens in it.
static bool are_calls_slight(const LineNode *line, const LineNode *root) {
  uint64_t least = value_magnitude(root->cost) / SLIGHT_CALL_FRACTION;
  for (size_t i = 0; i < line->child_count; i++)
    if (value_magnitude(line->children[i]->cost) >= least || line->children[i]->row.recurses)
      return false;
  return true;
}

static size_t count_main_calls(const LineNode *line, const LineNode *root) {
  uint64_t least = value_magnitude(root->cost) / MAIN_CALL_FRACTION;
  if (are_calls_slight(line, root))
    return 0;
  size_t count = 1;
  while (count < line->child_count && count < MOST_MAIN_CALLS &&
         value_magnitude(line->children[count]->cost) > least)
    count++;
  return count + 1 == line->child_count ? line->child_count : count;
}

static void add_calls(SourceRows *rows, const SourceRow *caller, size_t wanted) {
  size_t before = rows->count;
  for (size_t i = 0; i < caller->node->child_count; i++) {
    const LineNode *call = caller->node->children[i];
    SourceRowKind kind = call->kind == LINE_NODE_CALL ? SOURCE_CALL : SOURCE_INLINED;
    if (i < wanted || call->is_unfolded)
      VEC_PUSH(rows, (SourceRow){kind, call->place, call, .depth = caller->depth});
  }
  size_t listed = rows->count - before;
  if (listed)
    rows->items[rows->count - 1].more = (uint32_t)(caller->node->child_count - listed);
}

static void add_children(SourceRows *rows, const SourceRow *row, const LineNode *root,
                         SourceText *source, ListedCalls calls) {
  const LineNode *line = row->kind == SOURCE_LINE ? row->node : row->node->parent;
  if (row->kind == SOURCE_INLINED && row->node->is_unfolded)
    add_lines(rows, source, row->node, row->depth + 1);
  else if (calls == CALLS_ALL || line->is_unfolded || (!line->row.line && root->child_count == 1))
    add_calls(rows, row, SIZE_MAX);
  else if (row->kind == SOURCE_LINE)
    add_calls(rows, row, calls == CALLS_MAIN ? count_main_calls(line, root) : 0);
}

SourceRows source_rows_new(const LineNode *root, SourceText *source, ListedCalls calls) {
  SourceRows rows = {0};
  AUTO_VEC SourceRows waiting = {0}; // The next is last.
  AUTO_VEC SourceRows below = {0};
  add_lines(&below, source, root, 0);
  while (below.count || waiting.count) {
    while (below.count) {
      SourceRow last = below.items[--below.count];
      VEC_PUSH(&waiting, last);
    }
    SourceRow row = waiting.items[--waiting.count];
    VEC_PUSH(&rows, row);
    if (!row.node || !row.node->child_count)
      continue;
    add_children(&below, &row, root, source, calls);
    if (!below.count && row.kind == SOURCE_LINE && calls == CALLS_MAIN)
      rows.items[rows.count - 1].more = (uint32_t)row.node->child_count;
  }
  return rows;
}
