// Finds or adds the rows of a profile's graph by their keys, so that a reader's
// memory follows the distinct rows, however often a file repeats them.
#pragma once
#include "base/map.h"
#include "model/profile.h"

// Zeroed, with `profile` set, it is ready. It must add all of the profile's locations, costs,
// calls and jumps.
typedef struct {
  Profile *profile;
  Map contexts; // A function, a file and an inlined call, as one id.
  Map locations;
  LocationId last_location;
  uint32_t last_context;
  VEC(uint32_t) first_costs; // By location: its first cost's row plus one, or 0.
  Map later_costs;           // The same locations in other threads.
  Map calls, jumps;
} GraphRows;

void graph_rows_free(GraphRows *rows);

// The instruction's class is not part of the key.
LocationId graph_rows_location(GraphRows *rows, Location location);

// Each returns a row's index. A new row's figures are zero.
size_t graph_rows_cost(GraphRows *rows, Cost cost);
size_t graph_rows_call(GraphRows *rows, ThreadId thread, LocationId site, FunctionId callee);
size_t graph_rows_jump(GraphRows *rows, ThreadId thread, LocationId from, LocationId to,
                       bool is_conditional);
