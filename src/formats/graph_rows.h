// Finds or adds the rows of a profile's graph by their keys, so that a reader's
// memory follows the distinct rows, however often a file repeats them.
#pragma once
#include "base/map.h"
#include "model/profile.h"

// A hash table of the locations in one function, file and inlined call. A file names these
// together, so a small table for each stays in the cache where one for all would not.
typedef struct {
  LocationId *slots; // LOCATION_UNKNOWN marks a free one.
  uint32_t count, capacity;
} ContextIndex;

// Rows that have this location, each plus one, or 0. They spare most look-ups in a map.
typedef struct {
  uint32_t latest_cost, first_call, first_jump;
} LocationRows;

// Zeroed, with `profile` set, it is ready. It must add all of the profile's locations, costs,
// calls and jumps.
typedef struct {
  Profile *profile;
  Map context_ids;
  VEC(ContextIndex) contexts;
  uint32_t last_context;
  LocationId last_location;
  VEC(LocationRows) by_location;
  ThreadId newest_thread;
  Map costs; // Empty as long as threads come one after another.
  Map later_calls, later_jumps;
} GraphRows;

void graph_rows_free(GraphRows *rows);

// The instruction's class is not part of the key.
LocationId graph_rows_location(GraphRows *rows, Location location);

// Each returns a row's index. A new row's figures are zero.
size_t graph_rows_cost(GraphRows *rows, Cost cost);
size_t graph_rows_call(GraphRows *rows, ThreadId thread, LocationId site, FunctionId callee);
size_t graph_rows_jump(GraphRows *rows, ThreadId thread, LocationId from, LocationId to,
                       bool is_conditional);
