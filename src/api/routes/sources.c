// In a comparison, the selection's source before and after, line beside line.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/diff/line_map.h"
#include "query/line_tree.h"

// In rows.
enum { CONTEXT = 3, NARROWEST_GAP = 20 };

// A line of each text, or 0.
typedef struct {
  uint32_t lines[SIDE_COUNT];
  int64_t *self, *inclusive; // Null if it has no cost.
  bool is_shown;
} Beside;

typedef struct {
  const Query *query;
  StringId files[SIDE_COUNT];
  uint32_t line_counts[SIDE_COUNT];
  uint32_t *row_of[SIDE_COUNT]; // By line.
  VEC(Beside) rows;
} Sources;

static StringId find_file(const Profile *profile, Str path) {
  VEC_EACH (source, &profile->sources)
    if (str_equal(profile_string(profile, source->file), path))
      return source->file;
  return 0;
}

static void add_row(Sources *sources, uint32_t base, uint32_t new) {
  sources->row_of[SIDE_BASE][base] = sources->row_of[SIDE_NEW][new] =
      (uint32_t)VEC_PUSH(&sources->rows, (Beside){.lines = {base, new}});
}

// In the order of the new text. A line that is gone follows the one that it used to.
static void align(Sources *sources, const Partners *map) {
  for (uint32_t new = 0; new <= sources->line_counts[SIDE_NEW]; new ++) {
    uint32_t base = new ? map->partners[SIDE_NEW][new] : 0;
    if (new)
      add_row(sources, base == UNPAIRED ? 0 : base, new);
    while (base != UNPAIRED && ++base <= sources->line_counts[SIDE_BASE] &&
           map->partners[SIDE_BASE][base] == UNPAIRED)
      add_row(sources, base, 0);
  }
}

static Beside *row_at(Sources *sources, StringId file, uint32_t line) {
  EACH_SIDE (side)
    if (file == sources->files[side] && line && line <= sources->line_counts[side])
      return &sources->rows.items[sources->row_of[side][line]];
  return NULL;
}

static void show_around(Sources *sources, const Beside *row) {
  size_t at = (size_t)(row - sources->rows.items);
  for (size_t i = at > CONTEXT ? at - CONTEXT : 0; i <= at + CONTEXT && i < sources->rows.count;
       i++)
    sources->rows.items[i].is_shown = true;
}

static void add_costs(Sources *sources) {
  const Query *query = sources->query;
  const LineNode *root = line_tree_new(query->arena, &query->subject->scope, &query->subject->row,
                                       &(PlaceIds){0}, query->sizing);
  size_t width = query->graph->width;
  const Beside *heading = row_at(sources, root->row.file_id, root->row.line);
  if (heading)
    show_around(sources, heading);
  for (size_t i = 0; i < root->child_count; i++) {
    const Row *line = &root->children[i]->row;
    Beside *row = row_at(sources, line->file_id, line->line);
    if (!row)
      continue;
    row->self = row->self ?: values_new(query->arena, 1, width);
    row->inclusive = row->inclusive ?: values_new(query->arena, 1, width);
    values_add(row->self, line->self, width);
    values_add(row->inclusive, line->inclusive, width);
    show_around(sources, row);
  }
}

static void fill_narrow_gaps(Sources *sources) {
  Beside *shown = NULL;
  VEC_EACH (row, &sources->rows) {
    while (row->is_shown && shown && row - shown <= NARROWEST_GAP && ++shown < row)
      shown->is_shown = true;
    shown = row->is_shown ? row : shown;
  }
}

static void write_rows(const Sources *sources) {
  const Query *query = sources->query;
  SourceText *text = query->host->source;
  json_begin_array(json_key(query->json, "rows"));
  VEC_EACH (row, &sources->rows) {
    if (!row->is_shown)
      continue;
    json_begin_object(query->json);
    Str texts[SIDE_COUNT];
    EACH_SIDE (side) {
      texts[side] = source_text_trimmed(text, sources->files[side], row->lines[side]);
      if (row->lines[side])
        json_integer(json_key(query->json, side == SIDE_BASE ? "base" : "new"), row->lines[side]);
    }
    reply_flag(query, "edited", !str_equal(texts[SIDE_BASE], texts[SIDE_NEW]));
    reply_flag(query, "after_gap", row > sources->rows.items && !row[-1].is_shown);
    if (row->self) {
      reply_cost(query, "self", row->self, false);
      reply_cost(query, "inclusive", row->inclusive, false);
    }
    json_end_object(query->json);
  }
  json_end_array(query->json);
}

// From the first line, since colouring must know what is within a comment.
static void write_text(const Sources *sources, Side side) {
  const Query *query = sources->query;
  uint32_t last = 0;
  VEC_EACH (row, &sources->rows)
    last = row->is_shown && row->lines[side] > last ? row->lines[side] : last;
  json_begin_object(json_key(query->json, side == SIDE_BASE ? "base" : "new"));
  reply_text(query, "file", profile_string(query->graph->profile, sources->files[side]));
  json_integer(json_key(query->json, "first"), 1);
  json_begin_array(json_key(query->json, "lines"));
  for (uint32_t line = 1; line <= last; line++)
    json_string(query->json, source_text_line(query->host->source, sources->files[side], line));
  json_end_array(query->json);
  json_end_object(query->json);
}

bool route_sources(Query *query) {
  if (!query->host->base)
    return error_set(query->error, "the profile is not a comparison; use 'quern view --base'");
  const Profile *profile = query->graph->profile;
  Str path = joined_new_path(query->arena, query->subject->row.file);
  Sources sources = {query, .files = {find_file(profile, joined_base_path(query->arena, path)),
                                      find_file(profile, path)}};
  reply_text(query, "key", str_from(subject_key(&query->subject->row).text));
  EACH_SIDE (side) {
    uint32_t count = source_text_line_count(query->host->source, sources.files[side]);
    if (!count)
      return true;
    sources.line_counts[side] = count;
    sources.row_of[side] = arena_new(query->arena, count + 1, sizeof(uint32_t));
  }
  Partners map = line_map_new(query->arena, pairing_text(profile, sources.files[SIDE_BASE]),
                              pairing_text(profile, sources.files[SIDE_NEW]));
  align(&sources, &map);
  add_costs(&sources);
  fill_narrow_gaps(&sources);
  write_rows(&sources);
  EACH_SIDE (side)
    write_text(&sources, side);
  VEC_FREE(&sources.rows);
  return true;
}
