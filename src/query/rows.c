#include "query/rows.h"

#include "base/memory.h"
#include "query/names.h"
#include "query/pattern.h"

#include <string.h>

const char *const SORT_NAMES[SORT_COUNT] = {"self", "inclusive", "calls", "name"};

static Row named_row(const Profile *profile, StringId name, StringId full_name, StringId file,
                     uint32_t line) {
  return (Row){
      .name = name_or_unknown(profile, name),
      .full_name = name_or_unknown(profile, full_name ? full_name : name),
      .file = profile_string(profile, file),
      .file_id = file,
      .line = line,
      .names_function = true,
      .calls = CALLS_UNKNOWN,
  };
}

Row row_of_function(const Graph *graph, FunctionId id) {
  const Profile *profile = graph->profile;
  const Function *function = &profile->functions.items[id];
  Row row = named_row(profile, function->name, function->full_name, function->file, function->line);
  row.id = row.function = id;
  row.object = profile_string(profile, profile->objects.items[function->object].path);
  row.self = graph_self(graph, id);
  row.inclusive = graph_inclusive(graph, id);
  row.estimates = graph->estimates[id];
  if (profile->flags & PROFILE_HAS_CALL_COUNTS) {
    row.calls = graph->calls[id];
    row.recursive_calls = graph->recursive_calls[id];
  }
  return row;
}

Row row_of_inline(const Graph *graph, InlineId id) {
  const Inline *call = &graph->profile->inlines.items[id];
  Row row = named_row(graph->profile, call->name, call->full_name, call->file, call->line);
  row.is_inlined = true;
  row.inlined = id;
  return row;
}

Row row_of_frame(const Graph *graph, FunctionId function, Frame frame) {
  Row row = frame.inlined ? row_of_inline(graph, frame.inlined) : row_of_function(graph, function);
  row.file = profile_string(graph->profile, frame.file);
  row.file_id = frame.file;
  row.line = frame.line;
  return row;
}

typedef struct {
  int64_t keys[4];
  const Row *row;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  for (size_t i = 0; i < COUNT_OF(a->keys); i++)
    if (a->keys[i] != b->keys[i])
      return a->keys[i] > b->keys[i] ? -1 : 1;
  int order = str_compare(a->row->name, b->row->name);
  if (!order)
    order = str_compare(a->row->file, b->row->file);
  if (!order)
    order = (a->row->line > b->row->line) - (a->row->line < b->row->line);
  return order ? order : (a->row > b->row) - (a->row < b->row);
}

static int64_t cost_of(const int64_t *values, const Paging *paging) {
  return paging->measure ? measure_value(paging->measure, values) : values[paging->event];
}

static int64_t self_of(const Row *row, const Paging *paging) {
  return cost_of(row->self ? row->self : row->inclusive, paging);
}

// Time settles ties, since a row may hold much of it and no sample.
static Ranked rank(const Graph *graph, const Row *row, const Paging *paging) {
  int64_t self = self_of(row, paging), inclusive = cost_of(row->inclusive, paging);
  int64_t self_time = row->self ? time_events_wall(graph->times, row->self) : 0;
  int64_t time = time_events_wall(graph->times, row->inclusive);
  switch (paging->sort) {
  case SORT_SELF:
    return (Ranked){{self, self_time, inclusive, time}, row};
  case SORT_INCLUSIVE:
    return (Ranked){{inclusive, time, self}, row};
  case SORT_CALLS:
    return (Ranked){{row->calls, self, inclusive}, row};
  default:
    return (Ranked){.row = row};
  }
}

static bool passes_filters(const Row *row, char **filters) {
  for (char **filter = filters; filter && *filter; filter++) {
    Str pattern = str_from(*filter);
    // A folder's name is searched only on request, or "sort" would find all of /home/me/sort.
    bool wants_path = strchr(*filter, '/');
    if (pattern_finds(pattern, row->name) ||
        (strchr(*filter, '(') && pattern_finds(pattern, row->full_name)) ||
        (wants_path
             ? pattern_finds(pattern, row->file) || pattern_finds(pattern, row->object)
             : pattern_matches(pattern, name_of_path(row->file)) ||
                   (strchr(*filter, '.') && pattern_finds(pattern, name_of_path(row->object)))))
      return true;
  }
  return !filters;
}

static bool reaches_threshold(const Graph *graph, const Row *row, const Paging *paging) {
  int64_t cost =
      paging->sort == SORT_INCLUSIVE ? cost_of(row->inclusive, paging) : self_of(row, paging);
  return (double)value_magnitude(cost) * 100 >=
         paging->threshold * (double)value_magnitude(cost_of(graph->total, paging));
}

Page rows_page(Arena *arena, const Graph *graph, RowList rows, const Paging *paging) {
  AUTO_VEC VEC(Ranked) ranked = {0};
  for (size_t i = 0; i < rows.count; i++)
    if (passes_filters(&rows.items[i], paging->filters))
      VEC_PUSH(&ranked, rank(graph, &rows.items[i], paging));
  VEC_SORT(&ranked, compare_ranked);

  size_t room = ranked.count < paging->top ? ranked.count : paging->top;
  Page page = {.rows.items = arena_new(arena, room, sizeof(Row))};
  for (size_t i = 0; i < ranked.count; i++) {
    const Row *row = ranked.items[paging->is_reversed ? ranked.count - 1 - i : i].row;
    if (page.rows.count < room && reaches_threshold(graph, row, paging)) {
      page.rows.items[page.rows.count++] = *row;
    } else {
      page.left_out++;
      page.left_out_self = value_sum(page.left_out_self, row->self ? row->self[paging->event] : 0);
    }
  }
  return page;
}
