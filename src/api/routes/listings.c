#include "api/routes/listings.h"

#include "base/radix.h"
#include "query/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { FULL_HEAT = 100, STRIP_PARTS = 160 };

// A row is hot from a hundredth of the selection's cost. The hottest few always are.
enum { HOT_FRACTION = 100, FEWEST_HOT_ROWS = 5, MOST_HOT_ROWS = 50 };

// With less than this part of its cost its own, a function is of interest for what it calls.
enum { OWN_FRACTION = 10 };

void listings_write_path(const Query *query, const char *key, const PlaceId *path, size_t count) {
  size_t room = count * sizeof ".ffffffffffffffff", size = 0;
  char *text = arena_new(query->arena, room, 1);
  for (size_t i = 0; i < count; i++)
    size += (size_t)snprintf(text + size, room - size, "%s%" PRIx64, i ? "." : "", path[i]);
  reply_text(query, key, (Str){text, size});
}

bool listings_read_path(const Query *query, const char *name, PlaceIds *path) {
  const char *text = arguments_text(query->arguments, name);
  for (const char *rest = text; rest;) {
    char *end;
    PlaceId place = strtoull(rest, &end, HEXADECIMAL);
    if (!isxdigit((unsigned char)*rest) || (*end && *end != '.'))
      return error_set(query->error, "%s must be ids with dots between them, not '%s'", name, text);
    VEC_PUSH(path, place);
    rest = *end ? end + 1 : NULL;
  }
  return true;
}

bool listings_find_line(const Query *query, PlaceIds *path) {
  const char *file = arguments_text(query->arguments, "file");
  size_t line = 0;
  if (!arguments_count(query->arguments, "line", &line, query->error))
    return false;
  if (file && line)
    places_find_line(&query->subject->scope, query->sizing, str_from(file), line, path);
  return true;
}

Heat listings_new_heat(const Query *query, size_t count) {
  return (Heat){values_new(query->arena, count, 1), values_new(query->arena, count, 1), count, 0};
}

static int64_t heat_of(const Heat *heat, uint64_t cost) {
  return cost ? value_max(1, (int64_t)((double)cost / (double)heat->greatest * FULL_HEAT)) : 0;
}

// Returns `count` if the selection's cost lies in its calls.
static size_t find_hottest_by_itself(const Heat *heat, uint64_t whole) {
  size_t hottest = 0;
  double sum = 0;
  for (size_t row = 0; row < heat->count; row++) {
    sum += (double)value_magnitude(heat->held[row]);
    if (value_magnitude(heat->held[row]) > value_magnitude(heat->held[hottest]))
      hottest = row;
  }
  return sum > 0 && sum * OWN_FRACTION >= (double)whole ? hottest : heat->count;
}

static void write_hot_rows(const Query *query, const Heat *heat) {
  uint64_t whole = value_magnitude(query_cost(query, query->subject->row.inclusive));
  size_t first = find_hottest_by_itself(heat, whole), count = 0;
  struct {
    size_t row;
    uint64_t cost;
  } hot[MOST_HOT_ROWS + 1];
  for (size_t row = 0; row < heat->count; row++) {
    uint64_t cost = row == first ? UINT64_MAX : value_magnitude(heat->inclusive[row]);
    size_t at = count;
    for (; at && hot[at - 1].cost < cost; at--)
      hot[at] = hot[at - 1];
    hot[at].row = row;
    hot[at].cost = cost;
    count += cost && count < MOST_HOT_ROWS;
  }
  json_begin_array(json_key(query->json, "hot"));
  for (size_t i = 0; i < count && (i < FEWEST_HOT_ROWS || hot[i].cost > whole / HOT_FRACTION); i++)
    json_integer(query->json, (int64_t)hot[i].row);
  json_end_array(query->json);
}

void listings_write_heat(const Query *query, Heat *heat) {
  uint64_t strip[STRIP_PARTS] = {0};
  size_t parts = heat->count < STRIP_PARTS ? heat->count : STRIP_PARTS;
  for (size_t row = 0; row < heat->count; row++) {
    uint64_t cost = value_magnitude(heat->inclusive[row]);
    uint64_t *part = &strip[(uint64_t)row * parts / heat->count];
    *part = cost > *part ? cost : *part;
    heat->greatest = cost > heat->greatest ? cost : heat->greatest;
  }
  write_hot_rows(query, heat);
  json_begin_array(json_key(query->json, "strip"));
  for (size_t part = 0; part < parts; part++)
    json_integer(query->json, heat_of(heat, strip[part]));
  json_end_array(query->json);
}

void listings_write_row_heat(const Query *query, const Heat *heat, size_t row) {
  if (heat->inclusive[row])
    json_integer(json_key(query->json, "heat"),
                 heat_of(heat, value_magnitude(heat->inclusive[row])));
}

Str listings_find_note(const Query *query, Str path, const char *words) {
  Str name = name_of_path(path);
  if (!query->host->notes || !name.size)
    return STR("");
  VEC_EACH (note, &query->host->notes->warnings)
    for (size_t at = 0; at + name.size <= note->size; at++) {
      Str rest = {note->data + at, note->size - at};
      Str after = {rest.data + name.size, rest.size - name.size};
      if ((!at || strchr("/\\ ", note->data[at - 1])) && str_starts_with(rest, name) &&
          str_starts_with(after, str_from(words)))
        return *note;
    }
  return STR("");
}

void listings_write_marks(const Query *query, LoopMarks marks) {
  reply_text(query, "brackets", str_from(marks.text));
  if (!marks.loop)
    return;
  json_begin_object(json_key(query->json, "heads"));
  reply_row(query, marks.loop);
  json_end_object(query->json);
}
