#include "query/annotation.h"

#include "analysis/own_code.h"
#include "query/call_rows.h"
#include "query/grouper.h"

// Idle lines are filled in up to this far from one that has cost. Longer gaps are as likely
// to be other functions, with code that was inlined from them.
enum { WIDEST_GAP_FILLED = 40, IDLE_LINES_AT_EDGE = 2 };

typedef struct {
  const Scope *scope;
  const Graph *graph;
  Grouper grouper;
  VEC(bool) is_own; // By group.
  Map line_ids;     // By file and line.
  VEC(AnnotatedLine) lines;
} Annotator;

static MapKey line_key(Frame frame) {
  return (MapKey){frame.file, frame.line};
}

// Other tools' files do not mark inlined code, but a library's header gives itself away.
static bool is_unmarked_inline(const Profile *profile, const Location *location) {
  StringId home = profile->functions.items[location->function].file;
  return profile->inlines.count == 1 && home && location->file != home &&
         own_code_is_system_path(profile_string(profile, location->file));
}

static void classify_by_line(void *data, const Location *location, GroupIds *groups) {
  Annotator *annotator = data;
  const Graph *graph = annotator->graph;
  Placement placement;
  if (!scope_place(annotator->scope, location, &placement))
    return;
  Frame frame = frame_innermost(graph->profile, location);
  for (bool is_own = false; !is_own; frame_step_out(graph->profile, &frame)) {
    is_own = frame.inlined == placement.frame.inlined;
    Row *row = grouper_add(&annotator->grouper, line_key(frame), groups);
    if (row) {
      *row = row_of_frame(graph, location->function, frame);
      VEC_PUSH(&annotator->is_own, false);
    }
    annotator->is_own.items[groups->items[groups->count - 1]] |=
        is_own && !is_unmarked_inline(graph->profile, location);
  }
}

static void measure_lines(Arena *arena, Annotator *annotator) {
  RowList rows =
      grouper_measure(arena, &annotator->grouper, classify_by_line, annotator, COUNT_CALLS_OUT);
  for (size_t i = 0; i < rows.count; i++)
    VEC_PUSH(&annotator->lines,
             (AnnotatedLine){.row = rows.items[i], .is_own = annotator->is_own.items[i]});
  annotator->line_ids = annotator->grouper.ids;
  annotator->grouper.ids = (Map){0};
  annotator->grouper.rows.count = 0;
}

// From here on, a row's `id` is the line that makes the call.
static void classify_by_child(void *data, const Location *location, GroupIds *groups) {
  Annotator *annotator = data;
  Placement placement;
  if (!scope_place(annotator->scope, location, &placement) || !placement.child)
    return;
  uint32_t line = map_get(&annotator->line_ids, line_key(placement.frame));
  StringId name = annotator->graph->profile->inlines.items[placement.child].name;
  Row *row = grouper_add(&annotator->grouper, (MapKey){line, name}, groups);
  if (row) {
    *row = row_of_inline(annotator->graph, placement.child);
    row->id = line;
  }
}

static RowList measure_calls(Arena *arena, Annotator *annotator) {
  const Profile *profile = annotator->graph->profile;
  CallRows rows = {.graph = annotator->graph};
  EACH_ROW_OF (row, &graph_index(rows.graph)->links.edges_from, annotator->scope->hosts) {
    const Call *call = &profile->calls.items[*row];
    Placement placement;
    if (!scope_place(annotator->scope, &profile->locations.items[call->site], &placement))
      continue;
    Row first = row_of_function(annotator->graph, call->callee);
    first.id = map_get(&annotator->line_ids, line_key(placement.frame));
    StringId via = profile->inlines.items[placement.child].name;
    first.via = profile_string(profile, via);
    call_rows_add(arena, &rows, (MapKey){first.id, map_pack(via, call->callee)}, first, *row);
  }
  RowList inlined =
      grouper_measure(arena, &annotator->grouper, classify_by_child, annotator, COUNT_NO_CALLS);
  return call_rows_finish(arena, &rows, inlined);
}

static void attach_calls(Arena *arena, Annotator *annotator, EventId event) {
  Paging paging = {.event = event, .sort = SORT_INCLUSIVE, .top = SIZE_MAX};
  RowList calls = rows_page(arena, annotator->graph, measure_calls(arena, annotator), &paging).rows;
  for (size_t i = 0; i < calls.count; i++)
    annotator->lines.items[calls.items[i].id].calls.count++;
  VEC_EACH (line, &annotator->lines)
    line->calls = (RowList){arena_new(arena, line->calls.count, sizeof(Row)), 0};
  for (size_t i = 0; i < calls.count; i++) {
    RowList *list = &annotator->lines.items[calls.items[i].id].calls;
    list->items[list->count++] = calls.items[i];
  }
}

static int compare_lines(const void *left, const void *right) {
  const AnnotatedLine *a = left, *b = right;
  if (a->is_own != b->is_own)
    return a->is_own ? -1 : 1;
  if (a->row.file_id != b->row.file_id)
    return a->row.file_id < b->row.file_id ? -1 : 1;
  return (a->row.line > b->row.line) - (a->row.line < b->row.line);
}

typedef struct {
  Annotator *annotator;
  SourceText *source;
  const int64_t *zeroes;
} Filler;

// Makes the lines from `first` to `last` own ones, described like `model` if they are new.
static void fill(Filler *filler, Row model, uint64_t first, uint64_t last) {
  Annotator *annotator = filler->annotator;
  uint32_t line_count = source_text_line_count(filler->source, model.file_id);
  model.self = model.inclusive = filler->zeroes;
  model.calls = model.calls == CALLS_UNKNOWN ? CALLS_UNKNOWN : 0;
  model.estimates = 0;
  for (uint64_t line = first; line <= last && line <= line_count; line++) {
    model.line = (uint32_t)line;
    uint32_t *id = map_slot(&annotator->line_ids, (MapKey){model.file_id, line});
    if (*id == MAP_ABSENT)
      *id = (uint32_t)VEC_PUSH(&annotator->lines, (AnnotatedLine){.row = model});
    annotator->lines.items[*id].is_own = true;
  }
}

// A line that closes a block in the first column ends a function.
static bool ends_function(Filler *filler, const Row *row, uint32_t line) {
  return str_starts_with(source_text_line(filler->source, row->file_id, line), STR("}"));
}

static void fill_after(Filler *filler, const Row *row, const Row *next) {
  bool is_near = next && next->line - row->line <= WIDEST_GAP_FILLED;
  uint64_t limit = is_near ? next->line : (uint64_t)row->line + IDLE_LINES_AT_EDGE;
  uint64_t last = row->line;
  while (last < limit && !ends_function(filler, row, (uint32_t)last))
    last++;
  fill(filler, *row, row->line, last);
}

// The heading of a function often has no code of its own.
static void fill_headings(Filler *filler, const AnnotatedLine *sorted, size_t count) {
  const Scope *scope = filler->annotator->scope;
  const Profile *profile = scope->graph->profile;
  AUTO_MAP Map headings = {0};
  for (FunctionId id = 0; id < profile->functions.count; id++)
    if (scope->functions[id])
      *map_slot(&headings,
                (MapKey){profile->functions.items[id].file, profile->functions.items[id].line}) = 0;
  for (InlineId id = 0; id < profile->inlines.count; id++)
    if (scope->inlines[id])
      *map_slot(&headings,
                (MapKey){profile->inlines.items[id].file, profile->inlines.items[id].line}) = 0;

  for (size_t i = 0; i < count; i++) {
    const Row *row = &sorted[i].row;
    uint32_t floor = i && sorted[i - 1].row.file_id == row->file_id ? sorted[i - 1].row.line : 0;
    for (uint32_t line = row->line; line > floor && row->line - line <= WIDEST_GAP_FILLED; line--)
      if (map_get(&headings, (MapKey){row->file_id, line}) != MAP_ABSENT)
        fill(filler, *row, line, row->line);
  }
}

static void fill_idle_lines(Arena *arena, Annotator *annotator, SourceText *source) {
  AUTO_VEC VEC(AnnotatedLine) own = {0};
  VEC_EACH (line, &annotator->lines)
    if (line->is_own && line->row.line)
      VEC_PUSH(&own, *line);
  VEC_SORT(&own, compare_lines);
  Filler filler = {annotator, source, values_new(arena, 1, annotator->graph->width)};
  fill_headings(&filler, own.items, own.count);
  for (size_t i = 0; i < own.count; i++) {
    const Row *row = &own.items[i].row;
    bool has_next = i + 1 < own.count && own.items[i + 1].row.file_id == row->file_id;
    fill_after(&filler, row, has_next ? &own.items[i + 1].row : NULL);
  }
}

Annotation annotation_new(Arena *arena, const Scope *scope, SourceText *source, EventId event) {
  Annotator annotator = {.scope = scope,
                         .graph = scope->graph,
                         .grouper = {.graph = scope->graph, .within = scope->hosts}};
  measure_lines(arena, &annotator);
  attach_calls(arena, &annotator, event);
  fill_idle_lines(arena, &annotator, source);
  VEC_SORT(&annotator.lines, compare_lines);

  Annotation annotation = {arena_new(arena, annotator.lines.count, sizeof(AnnotatedLine)), 0};
  VEC_EACH (line, &annotator.lines) {
    line->text = source_text_line(source, line->row.file_id, line->row.line);
    annotation.lines[annotation.count++] = *line;
  }
  grouper_free(&annotator.grouper);
  map_free(&annotator.line_ids);
  VEC_FREE(&annotator.is_own);
  VEC_FREE(&annotator.lines);
  return annotation;
}
