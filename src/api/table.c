#include "api/table.h"

#include "api/reply.h"
#include "api/sides.h"
#include "base/memory.h"
#include "query/data_rows.h"
#include "query/loop_rows.h"
#include "query/names.h"
#include "query/pattern.h"
#include "query/site_rows.h"

#include <string.h>

typedef enum {
  COLUMN_SELF,
  COLUMN_INCLUSIVE,
  COLUMN_SECOND_SELF,
  COLUMN_SECOND_INCLUSIVE,
  COLUMN_CALLS,
  COLUMN_PER_CALL,
  COLUMN_NAME,
  COLUMN_LOCATION,
  COLUMN_KIND,
  COLUMN_SIZE,
  COLUMN_ENTRIES,
  COLUMN_ITERATIONS,
  COLUMN_TRIPS,
  COLUMN_VECTOR,
  COLUMN_LIFE,
  COLUMN_ALLOCATIONS, // These three are named as their events are.
  COLUMN_PEAK,
  COLUMN_LEAKED,
} Column;

static const char *const COLUMN_NAMES[] = {
    "self",       "inclusive",    "second_self", "second_inclusive",
    "calls",      "per_call",     "name",        "location",
    "kind",       "size",         "entries",     "iterations",
    "trips",      "vector",       "life",        "allocations",
    "peak_bytes", "leaked_bytes",
};

enum { USUAL_COUNT = 100 };

// Numbers rank from the greatest, and texts from the first.
typedef struct {
  int64_t number, tie_breaker;
  Str text;
  const Row *row;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  int order = a->text.size || b->text.size ? str_compare(a->text, b->text) : 0;
  if (order)
    return order;
  if (a->number != b->number)
    return a->number > b->number ? -1 : 1;
  if (a->tie_breaker != b->tie_breaker)
    return a->tie_breaker > b->tie_breaker ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

static int64_t loop_figure(const Loop *loop, Column column) {
  switch (column) {
  case COLUMN_ENTRIES:
    return loop->entries;
  case COLUMN_ITERATIONS:
    return loop->iterations;
  case COLUMN_TRIPS:
    return loop_trip_tenths(loop);
  default:
    return loop_vector_tenths(loop);
  }
}

// A change ranks by its size.
static int64_t weigh(const Query *query, const Measure *measure, const int64_t *values) {
  int64_t value = measure_value(measure, values);
  return query->host->base ? value_max(value, value_difference(0, value)) : value;
}

static Ranked rank(const Query *query, const Row *row, Column column, const Measure *second) {
  const int64_t *self = row->self ? row->self : row->inclusive;
  Ranked ranked = {.tie_breaker = weigh(query, query->ranking, row->inclusive), .row = row};
  switch (column) {
  case COLUMN_SELF:
    ranked.number = weigh(query, query->ranking, self);
    break;
  case COLUMN_INCLUSIVE:
    ranked.number = ranked.tie_breaker;
    ranked.tie_breaker = -weigh(query, query->ranking, self); // A caller goes before what it calls.
    break;
  case COLUMN_SECOND_SELF:
    ranked.number = weigh(query, second, self);
    break;
  case COLUMN_SECOND_INCLUSIVE:
    ranked.number = weigh(query, second, row->inclusive);
    break;
  case COLUMN_CALLS:
    ranked.number = row->calls;
    break;
  case COLUMN_PER_CALL:
    ranked.number = row_outermost_calls(row) > 0
                        ? measure_value(query->shown[0], row->inclusive) / row_outermost_calls(row)
                        : -1;
    break;
  case COLUMN_NAME:
    ranked.text = row->name;
    break;
  case COLUMN_LOCATION:
    ranked.text = name_of_path(row->file.size ? row->file : row->object);
    ranked.number = -(int64_t)row->line;
    break;
  case COLUMN_KIND:
    ranked.text = row->datum ? data_kind_name(row->datum) : STR("");
    break;
  case COLUMN_SIZE:
    ranked.number = row->datum ? row->datum->size : row->site ? site_mean_size(row->site) : 0;
    break;
  case COLUMN_LIFE:
    ranked.number = row->site ? site_life_rank(query->graph->profile, row->site) : 0;
    break;
  case COLUMN_ALLOCATIONS:
  case COLUMN_PEAK:
  case COLUMN_LEAKED:
    ranked.number = heap_value(query->graph->profile, self, COLUMN_NAMES[column]);
    break;
  default:
    ranked.number = row->loop ? loop_figure(row->loop->loop, column) : 0;
  }
  return ranked;
}

static bool is_found(const Row *row, Str search) {
  if (pattern_searches(search, row->name) || pattern_searches(search, name_of_path(row->file)) ||
      pattern_searches(search, name_of_path(row->object)))
    return true;
  // Every function's parameters would otherwise answer to "string" or "int".
  return strpbrk(search.data, "(<") && pattern_searches(search, row->full_name);
}

static void put_in_order(const Query *query, const TableRequest *request, Column column,
                         Ordering *ordering) {
  Str search = str_from(arguments_text(query->arguments, "search"));
  const Measure *second = sides_change(query, query->shown[query->shown_count - 1]);
  AUTO_VEC VEC(Ranked) ranked = {0};
  for (const Row *row = request->rows.items; row < request->rows.items + request->rows.count; row++)
    if ((!request->is_wanted || request->is_wanted(query, row)) &&
        (!search.size || is_found(row, search)))
      VEC_PUSH(&ranked, rank(query, row, column, second));
  if (!request->keeps_order)
    VEC_SORT(&ranked, compare_ranked);
  ordering->rows = arena_new(&ordering->arena, ranked.count, sizeof *ordering->rows);
  ordering->count = 0;
  VEC_EACH (item, &ranked)
    ordering->rows[ordering->count++] = item->row;
}

static bool shapes_order(const Argument *argument) {
  static const char *const others[] = {"select", "relative", "reversed", "offset", "count"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (!strcmp(argument->name, others[i]))
      return false;
  return true;
}

static const Row *row_at(const Ordering *ordering, size_t index, bool is_reversed) {
  return ordering->rows[is_reversed ? ordering->count - 1 - index : index];
}

static void write_page(const Query *query, const Ordering *ordering, size_t offset, size_t count) {
  Json *json = query->json;
  bool is_reversed = arguments_flag(query->arguments, "reversed");
  json_integer(json_key(json, "total"), (int64_t)ordering->count);
  json_integer(json_key(json, "offset"), (int64_t)offset);
  for (size_t i = 0; i < ordering->count; i++)
    if (subject_holds(query->subject, row_at(ordering, i, is_reversed))) {
      json_integer(json_key(json, "selected"), (int64_t)i);
      break;
    }
  json_begin_array(json_key(json, "rows"));
  for (size_t i = offset; i < ordering->count && i - offset < count; i++) {
    json_begin_object(json);
    reply_row(query, row_at(ordering, i, is_reversed));
    json_end_object(json);
  }
  json_end_array(json);
}

bool table_reply(const Query *query, TableRequest request) {
  size_t column = COLUMN_SELF, offset = 0, count = USUAL_COUNT;
  if (!arguments_choice(query->arguments, "sort", COLUMN_NAMES, COUNT_OF(COLUMN_NAMES), &column,
                        query->error) ||
      !arguments_count(query->arguments, "offset", &offset, query->error) ||
      !arguments_count(query->arguments, "count", &count, query->error))
    return false;

  Ordering passing = {0};
  Ordering *ordering = request.kept ? request.kept : &passing;
  Str key = arguments_join(query->arena, query->arguments, shapes_order);
  if (!ordering->rows || !str_equal(key, ordering->key)) {
    arena_free(&ordering->arena);
    ordering->key = str_copy(&ordering->arena, key);
    put_in_order(query, &request, (Column)column, ordering);
  }
  write_page(query, ordering, offset, count);
  arena_free(&passing.arena);
  return true;
}
