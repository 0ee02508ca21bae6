// Finds or adds the rows of a profile's graph by their keys, so that a reader's
// memory follows the distinct rows, however often a file repeats them.
#pragma once
#include "base/hash.h"
#include "base/map.h"
#include "model/profile.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

// A hash table of the locations in one function. A file names these together, so a small table for
// each stays in the cache where one for all would not. Most functions come only once, and so borrow
// one table in turn; one that comes back, or is large, gets its own.
typedef struct {
  LocationId *slots; // An id below `first` marks a free one.
  LocationId first;  // While the table is borrowed, the function's locations follow this one.
  uint32_t count, capacity;
} FunctionIndex;

// Rows that have this location, each plus one, or 0. They spare most look-ups in a map.
typedef struct {
  uint32_t latest_cost, first_call, first_jump;
} LocationRows;

// Zeroed, with `profile` set, it is ready. It must add all of the profile's locations, costs,
// calls and jumps.
typedef struct {
  Profile *profile;
  VEC(FunctionIndex) indexes; // By function.
  FunctionIndex *index;       // That of `function`, the last one used; or null.
  FunctionId function;
  LocationId *lent_slots;
  VEC(LocationRows) by_location;
  ThreadId newest_thread;
  Map costs; // Empty as long as threads come one after another.
  Map later_calls, later_jumps;
} GraphRows;

void graph_rows_free(GraphRows *rows);

// Each returns a row's index. A new row's figures are zero.
size_t graph_rows_call(GraphRows *rows, ThreadId thread, LocationId site, FunctionId callee);
size_t graph_rows_jump(GraphRows *rows, ThreadId thread, LocationId from, LocationId to,
                       bool is_conditional);

// The next two run for every line of a file, so their usual cases are inline. These are the rest.
void graph_rows_prepare_location(GraphRows *rows, FunctionId function);
size_t graph_rows_find_cost(GraphRows *rows, Cost cost);

// Returns the place's slot, or the free one where it belongs.
static ALWAYS_INLINE LocationId *function_index_slot(const FunctionIndex *index,
                                                     const Location *known, StringId file,
                                                     InlineId inlined, uint64_t address,
                                                     uint32_t line) {
  uint64_t source = (uint64_t)(line + hash_quickly(map_pack(file, inlined))) << 8;
  for (uint32_t at = hash_quickly(address ^ address >> 32 ^ source);; at++) {
    LocationId *slot = &index->slots[at & (index->capacity - 1)];
    if (*slot < index->first)
      return slot;
    const Location *other = &known[*slot];
    if (other->address == address && other->line == line && other->file == file &&
        other->inlined == inlined)
      return slot;
  }
}

static ALWAYS_INLINE LocationId graph_rows_place(GraphRows *rows, FunctionId function,
                                                 StringId file, InlineId inlined, uint64_t address,
                                                 uint32_t line) {
  if (!function && !file && !inlined && !address && !line)
    return LOCATION_UNKNOWN;
  __auto_type known = &rows->profile->locations;
  if (!rows->index || rows->function != function ||
      rows->index->count >= rows->index->capacity / 2 || known->count == known->capacity)
    graph_rows_prepare_location(rows, function);
  FunctionIndex *index = rows->index;
  LocationId *slot = function_index_slot(index, known->items, file, inlined, address, line);
  if (*slot >= index->first)
    return *slot;
  known->items[known->count] = (Location){address, function, file, line, .inlined = inlined};
  index->count++;
  return *slot = (LocationId)known->count++;
}

// The instruction's class is not part of the key.
LocationId graph_rows_location(GraphRows *rows, Location location);

static ALWAYS_INLINE size_t graph_rows_cost(GraphRows *rows, Cost cost) {
  Profile *profile = rows->profile;
  Values *values = &profile->cost_values;
  size_t row = profile->costs.count, width = profile->events.count;
  bool is_first = cost.location < rows->by_location.count &&
                  !rows->by_location.items[cost.location].latest_cost;
  if (!is_first || cost.thread != rows->newest_thread || rows->costs.count ||
      row == profile->costs.capacity || values->count + width > values->capacity)
    return graph_rows_find_cost(rows, cost);
  profile->costs.items[profile->costs.count++] = cost;
  if (width == 1)
    values->items[values->count] = 0;
  else
    memset(values->items + values->count, 0, width * sizeof *values->items);
  values->count += width;
  rows->by_location.items[cost.location].latest_cost = (uint32_t)row + 1;
  return row;
}
