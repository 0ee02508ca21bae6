// What the routes for source and for machine code have in common.
#pragma once
#include "api/reply.h"
#include "query/places.h"

// A path of places is written in hexadecimal, with dots between them.
void listings_write_path(const Query *query, const char *key, const PlaceId *path, size_t count);

// Appends the places of an argument, if it is present.
bool listings_read_path(const Query *query, const char *name, PlaceIds *path);

// Sets `path` to the way to the line that the arguments `file` and `line` name, if they do.
bool listings_find_line(const Query *query, PlaceIds *path);

// What the rows of a listing cost, in the chosen event. Rows that only repeat a cost have none.
typedef struct {
  int64_t *inclusive, *held; // By row. `held` is self cost, with that of code inlined there.
  size_t count;
  uint64_t greatest; // Set by listings_write_heat().
} Heat;

Heat listings_new_heat(const Query *query, size_t count);

// Writes `hot`, the costly rows from the hottest down, and `strip`, an outline of all rows' heat.
void listings_write_heat(const Query *query, Heat *heat);

// Writes `heat`, from 1 to 100, unless the row has no cost.
void listings_write_row_heat(const Query *query, const Heat *heat, size_t row);

// Returns the first of the host's warnings that has a file's name and then `words`, or nothing.
Str listings_find_note(const Query *query, Str path, const char *words);

// Writes `brackets`, and the loop that the row `heads`, if there are any.
void listings_write_marks(const Query *query, LoopMarks marks);
