// The selection's source, as rows to draw, and the stretches of text that they refer to.
#include "analysis/own_code.h"
#include "api/routes/listings.h"
#include "api/routes/routes.h"
#include "base/memory.h"
#include "query/source_rows.h"

#include <ctype.h>

// Syntax colours need to know whether a line is within a comment or a string, so an excerpt
// begins well before its rows do.
enum { SHORTEST_LEAD = 100, LONGEST_LEAD = 400 };

static const char *const CALL_CHOICES[] = {"main", "all", "none"};
static const char *const KIND_NAMES[] = {"line", "inlined", "call", "file", "gap"};

typedef struct {
  StringId file;
  uint32_t first, last; // Both 0 if the file cannot be had.
  bool is_too_short;
} Excerpt;

typedef struct {
  const Query *query;
  VEC(Excerpt) items;
  Map latest; // By file.
} Excerpts;

// A paragraph that begins in the first column is seldom within a comment or a string.
static uint32_t find_lead(SourceText *source, StringId file, uint32_t line) {
  if (line <= LONGEST_LEAD)
    return 1;
  uint32_t first = line - SHORTEST_LEAD;
  for (; first > line - LONGEST_LEAD; first--) {
    Str text = source_text_line(source, file, first);
    if (text.size && !isspace((unsigned char)text.data[0]) &&
        !source_text_trimmed(source, file, first - 1).size)
      break;
  }
  return first;
}

static uint32_t excerpt_for(Excerpts *excerpts, StringId file, uint32_t line) {
  SourceText *source = excerpts->query->host->source;
  uint32_t line_count = source_text_line_count(source, file);
  uint32_t last = line < line_count ? line : line_count;
  uint32_t *id = map_slot(&excerpts->latest, (MapKey){file, 0});
  if (*id == MAP_ABSENT || last < excerpts->items.items[*id].first ||
      last > (uint64_t)excerpts->items.items[*id].last + LONGEST_LEAD) {
    Excerpt excerpt = {file, last ? find_lead(source, file, last) : 0, last, false};
    *id = (uint32_t)VEC_PUSH(&excerpts->items, excerpt);
  }
  Excerpt *excerpt = &excerpts->items.items[*id];
  excerpt->last = last > excerpt->last ? last : excerpt->last;
  excerpt->is_too_short |= line_count && line > line_count;
  return *id;
}

static bool is_newer_than_profile(const Query *query, StringId file) {
  const Profile *profile = query->graph->profile;
  VEC_EACH (source, &profile->sources)
    if (source->file == file && profile->recorded_s && source->modified_s > profile->recorded_s)
      return true;
  return listings_find_note(query, profile_string(profile, file), " is newer than").size;
}

static void write_excerpt(const Query *query, const Excerpt *excerpt) {
  Json *json = query->json;
  json_begin_object(json);
  json_string(json_key(json, "file"), profile_string(query->graph->profile, excerpt->file));
  reply_flag(query, "missing", !excerpt->last);
  reply_flag(query, "too_short", excerpt->is_too_short);
  reply_flag(query, "newer", excerpt->last && is_newer_than_profile(query, excerpt->file));
  json_integer(json_key(json, "first"), excerpt->first);
  json_begin_array(json_key(json, "lines"));
  for (uint32_t line = excerpt->first; line && line <= excerpt->last; line++)
    json_string(json, source_text_line(query->host->source, excerpt->file, line));
  json_end_array(json);
  json_end_object(json);
}

static void write_node(const Query *query, const LineNode *node) {
  if (node->kind == LINE_NODE_LINE) {
    reply_cost(query, "self", node->row.self, node->row.estimates & ESTIMATE_SELF);
    reply_cost(query, "inclusive", node->row.inclusive, node->row.estimates & ESTIMATE_INCLUSIVE);
  } else {
    reply_row(query, &node->row);
  }
  reply_flag(query, "unfolded", node->is_unfolded);
  if (node->parent->kind != LINE_NODE_ROOT)
    listings_write_path(query, "parent", &node->parent->place, 1);
}

static void write_row(const Query *query, const SourceRow *row, Excerpts *excerpts) {
  Json *json = query->json;
  json_string(json_key(json, "kind"), str_from(KIND_NAMES[row->kind]));
  listings_write_path(query, "id", &row->place, 1);
  if (row->depth)
    json_integer(json_key(json, "depth"), row->depth);
  if (row->kind == SOURCE_FILE)
    reply_text(query, "file", profile_string(query->graph->profile, row->file));
  if (row->line)
    json_integer(json_key(json, row->kind == SOURCE_GAP ? "left_out" : "line"), row->line);
  if (row->kind == SOURCE_LINE && row->line && row->file)
    json_integer(json_key(json, "excerpt"), excerpt_for(excerpts, row->file, row->line));
  if (row->more)
    json_integer(json_key(json, "more"), row->more);
  if (row->node)
    write_node(query, row->node);
}

// Where inlined code is not marked, a library's header is no place to begin reading a function.
static bool is_own_line(const SourceRow *row) {
  const LineNode *line = row->node;
  return !row->depth &&
         (row->file == line->parent->row.file_id || !own_code_is_system_path(line->row.file));
}

static Heat measure_heat(const Query *query, const SourceRows *rows) {
  Heat heat = listings_new_heat(query, rows->count);
  for (size_t i = 0; i < rows->count; i++) {
    const SourceRow *row = &rows->items[i];
    if (row->kind == SOURCE_LINE && row->node) {
      heat.inclusive[i] = row->node->cost;
      heat.held[i] = is_own_line(row) ? row->node->held : 0;
    }
  }
  return heat;
}

static void write_rows(const Query *query, const SourceRows *rows) {
  Heat heat = measure_heat(query, rows);
  listings_write_heat(query, &heat);
  Excerpts excerpts = {.query = query};
  RowList loops = subject_loops(query->subject, query->lens);
  LoopMarks marks = {0};
  json_integer(json_key(query->json, "bracket_levels"), loop_marks_width(loops));
  json_begin_array(json_key(query->json, "rows"));
  for (size_t i = 0; i < rows->count; i++) {
    json_begin_object(query->json);
    write_row(query, &rows->items[i], &excerpts);
    listings_write_row_heat(query, &heat, i);
    const SourceRow *row = &rows->items[i];
    marks = row->kind == SOURCE_LINE && !row->depth
                ? loop_marks_of_line(loops, row->file, row->line, query->shown[0])
                : loop_marks_continued(marks);
    listings_write_marks(query, marks);
    json_end_object(query->json);
  }
  json_end_array(query->json);
  json_begin_array(json_key(query->json, "excerpts"));
  VEC_EACH (excerpt, &excerpts.items)
    write_excerpt(query, excerpt);
  json_end_array(query->json);
  VEC_FREE(&excerpts.items);
  map_free(&excerpts.latest);
}

// Other tools' files may have a call at a line with no cost of its own, so `path` can be empty.
static void write_cursor(const Query *query, const SourceRows *rows, const PlaceIds *path) {
  const char *file = arguments_text(query->arguments, "file");
  const char *line_text = arguments_text(query->arguments, "line");
  size_t line;
  if (!file || !line_text || !arguments_parse_count(line_text, &line))
    return;
  VEC_EACH (row, rows)
    if (path->count
            ? row->place == path->items[path->count - 1]
            : row->kind == SOURCE_LINE && row->line == line &&
                  str_equal(profile_string(query->graph->profile, row->file), str_from(file))) {
      json_integer(json_key(query->json, "cursor"), row - rows->items);
      return;
    }
}

static bool has_addresses(const Scope *scope) {
  const Profile *profile = scope->graph->profile;
  EACH_ROW_OF (row, &graph_index(scope->graph)->costs, scope->hosts)
    if (profile->locations.items[profile->costs.items[*row].location].address)
      return true;
  return false;
}

bool route_source(Query *query) {
  AUTO_VEC PlaceIds path = {0};
  AUTO_VEC PlaceIds unfolded = {0};
  size_t calls = CALLS_MAIN;
  if (!listings_find_line(query, &path) || !listings_read_path(query, "unfold", &unfolded) ||
      !arguments_choice(query->arguments, "calls", CALL_CHOICES, COUNT_OF(CALL_CHOICES), &calls,
                        query->error))
    return false;
  for (size_t inlined = 1; inlined < path.count; inlined += 2)
    VEC_PUSH(&unfolded, path.items[inlined]);
  const LineNode *root = line_tree_new(query->arena, &query->subject->scope, &query->subject->row,
                                       &unfolded, query->ranking);
  AUTO_VEC SourceRows rows = source_rows_new(root, query->host->source, (ListedCalls)calls);
  reply_text(query, "key", str_from(subject_key(&query->subject->row).text));
  reply_flag(query, "has_addresses", has_addresses(&query->subject->scope));
  write_cursor(query, &rows, &path);
  write_rows(query, &rows);
  return true;
}
