#include "formats/graph_rows.h"

void graph_rows_free(GraphRows *rows) {
  map_free(&rows->contexts);
  map_free(&rows->locations);
  VEC_FREE(&rows->first_costs);
  map_free(&rows->later_costs);
  map_free(&rows->calls);
  map_free(&rows->jumps);
}

static bool same_context(const Location *a, const Location *b) {
  return a->function == b->function && a->file == b->file && a->inlined == b->inlined;
}

static bool same_place(const Location *a, const Location *b) {
  return a->address == b->address && a->line == b->line && same_context(a, b);
}

// Context 0 is that of the unknown location.
static uint32_t find_context(GraphRows *rows, const Location *location) {
  if (same_context(location, &(Location){0}))
    return 0;
  MapKey key = {map_pack(location->function, location->file), location->inlined};
  uint32_t *context = map_slot(&rows->contexts, key);
  if (*context == MAP_ABSENT)
    *context = (uint32_t)rows->contexts.count;
  return *context;
}

LocationId graph_rows_location(GraphRows *rows, Location location) {
  __auto_type known = &rows->profile->locations;
  const Location *last = &known->items[rows->last_location];
  if (same_place(last, &location))
    return rows->last_location;
  if (!same_context(last, &location))
    rows->last_context = find_context(rows, &location);
  // A later thread or dump mostly names the same places in the same order.
  if (rows->last_location + 1 < known->count && same_place(last + 1, &location))
    return ++rows->last_location;
  if (!rows->last_context && !location.address && !location.line)
    return rows->last_location = LOCATION_UNKNOWN;

  MapKey key = {location.address, map_pack(rows->last_context, location.line)};
  uint32_t *id = map_slot(&rows->locations, key);
  if (*id == MAP_ABSENT)
    *id = (LocationId)VEC_PUSH(known, location);
  return rows->last_location = *id;
}

static uint32_t add_cost(Profile *profile, Cost cost) {
  profile_add_cost(profile, cost);
  return (uint32_t)profile->costs.count - 1;
}

size_t graph_rows_cost(GraphRows *rows, Cost cost) {
  if (cost.location >= rows->first_costs.count)
    VEC_RESIZE(&rows->first_costs, rows->profile->locations.capacity);
  uint32_t *first = &rows->first_costs.items[cost.location];
  if (!*first)
    *first = add_cost(rows->profile, cost) + 1;
  if (rows->profile->costs.items[*first - 1].thread == cost.thread)
    return *first - 1;
  uint32_t *row = map_slot(&rows->later_costs, (MapKey){cost.thread, cost.location});
  if (*row == MAP_ABSENT)
    *row = add_cost(rows->profile, cost);
  return *row;
}

size_t graph_rows_call(GraphRows *rows, ThreadId thread, LocationId site, FunctionId callee) {
  uint32_t *row = map_slot(&rows->calls, (MapKey){map_pack(site, callee), thread});
  if (*row == MAP_ABSENT) {
    *row = (uint32_t)rows->profile->calls.count;
    profile_add_call(rows->profile, (Call){.thread = thread, .site = site, .callee = callee});
  }
  return *row;
}

size_t graph_rows_jump(GraphRows *rows, ThreadId thread, LocationId from, LocationId to,
                       bool is_conditional) {
  MapKey key = {map_pack(from, to), map_pack(thread, is_conditional)};
  uint32_t *row = map_slot(&rows->jumps, key);
  if (*row == MAP_ABSENT)
    *row =
        (uint32_t)VEC_PUSH(&rows->profile->jumps, (Jump){.thread = thread, .from = from, .to = to});
  return *row;
}
