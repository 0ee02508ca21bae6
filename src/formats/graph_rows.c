#include "formats/graph_rows.h"

#include "base/hash.h"
#include "base/memory.h"

enum { LEAST_CAPACITY = 8, GROWTH = 4 };

void graph_rows_free(GraphRows *rows) {
  map_free(&rows->context_ids);
  VEC_EACH (context, &rows->contexts)
    free(context->slots);
  VEC_FREE(&rows->contexts);
  VEC_FREE(&rows->by_location);
  map_free(&rows->costs);
  map_free(&rows->later_calls);
  map_free(&rows->later_jumps);
}

static bool same_context(const Location *a, const Location *b) {
  return a->function == b->function && a->file == b->file && a->inlined == b->inlined;
}

static bool same_position(const Location *a, const Location *b) {
  return a->address == b->address && a->line == b->line;
}

static uint32_t find_context(GraphRows *rows, const Location *location) {
  MapKey key = {map_pack(location->function, location->file), location->inlined};
  uint32_t *id = map_slot(&rows->context_ids, key);
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&rows->contexts, (ContextIndex){0});
  return *id;
}

// Returns the location's slot, or the free one where it belongs.
static LocationId *find_slot(const ContextIndex *index, const Location *known,
                             const Location *wanted) {
  size_t mask = index->capacity - 1;
  for (size_t at = hash_word(wanted->address ^ map_pack(wanted->line, 0));; at++) {
    LocationId *slot = &index->slots[at & mask];
    if (*slot == LOCATION_UNKNOWN || same_position(&known[*slot], wanted))
      return slot;
  }
}

static void grow(ContextIndex *index, const Location *known) {
  ContextIndex old = *index;
  if (old.capacity > UINT32_MAX / GROWTH)
    memory_exhausted();
  index->capacity = old.capacity ? old.capacity * GROWTH : LEAST_CAPACITY;
  index->slots = memory_new(index->capacity, sizeof *index->slots);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i] != LOCATION_UNKNOWN)
      *find_slot(index, known, &known[old.slots[i]]) = old.slots[i];
  free(old.slots);
}

LocationId graph_rows_location(GraphRows *rows, Location location) {
  __auto_type known = &rows->profile->locations;
  if (same_position(known->items, &location) && same_context(known->items, &location))
    return LOCATION_UNKNOWN;
  const Location *last = &known->items[rows->last_location];
  if (rows->last_location == LOCATION_UNKNOWN || !same_context(last, &location))
    rows->last_context = find_context(rows, &location);
  else if (same_position(last, &location))
    return rows->last_location;

  ContextIndex *index = &rows->contexts.items[rows->last_context];
  if (index->count >= index->capacity / 2)
    grow(index, known->items);
  LocationId *slot = find_slot(index, known->items, &location);
  if (*slot == LOCATION_UNKNOWN) {
    *slot = (LocationId)VEC_PUSH(known, location);
    index->count++;
  }
  return rows->last_location = *slot;
}

static LocationRows *rows_of(GraphRows *rows, LocationId location) {
  while (location >= rows->by_location.count)
    VEC_PUSH(&rows->by_location, (LocationRows){0});
  return &rows->by_location.items[location];
}

static uint32_t *cost_slot(GraphRows *rows, Cost cost) {
  return map_slot(&rows->costs, (MapKey){cost.thread, cost.location});
}

size_t graph_rows_cost(GraphRows *rows, Cost cost) {
  Profile *profile = rows->profile;
  uint32_t *latest = &rows_of(rows, cost.location)->latest_cost;
  if (*latest && profile->costs.items[*latest - 1].thread == cost.thread)
    return *latest - 1;

  // Only a thread that comes back can have an older row.
  if (cost.thread < rows->newest_thread && !rows->costs.count)
    for (uint32_t row = 0; row < profile->costs.count; row++)
      *cost_slot(rows, profile->costs.items[row]) = row;
  if (cost.thread > rows->newest_thread)
    rows->newest_thread = cost.thread;
  uint32_t unindexed = MAP_ABSENT;
  uint32_t *row = rows->costs.count ? cost_slot(rows, cost) : &unindexed;
  if (*row == MAP_ABSENT) {
    *row = (uint32_t)profile->costs.count;
    profile_add_cost(profile, cost);
  }
  *latest = *row + 1;
  return *row;
}

static uint32_t add_call(Profile *profile, Call call) {
  profile_add_call(profile, call);
  return (uint32_t)profile->calls.count - 1;
}

size_t graph_rows_call(GraphRows *rows, ThreadId thread, LocationId site, FunctionId callee) {
  Call call = {.thread = thread, .site = site, .callee = callee};
  uint32_t *first = &rows_of(rows, site)->first_call;
  if (!*first)
    *first = add_call(rows->profile, call) + 1;
  const Call *known = &rows->profile->calls.items[*first - 1];
  if (known->thread == thread && known->callee == callee)
    return *first - 1;
  uint32_t *row = map_slot(&rows->later_calls, (MapKey){map_pack(site, callee), thread});
  if (*row == MAP_ABSENT)
    *row = add_call(rows->profile, call);
  return *row;
}

size_t graph_rows_jump(GraphRows *rows, ThreadId thread, LocationId from, LocationId to,
                       bool is_conditional) {
  __auto_type jumps = &rows->profile->jumps;
  Jump jump = {.thread = thread, .from = from, .to = to};
  uint32_t *first = &rows_of(rows, from)->first_jump;
  if (!*first) {
    *first = (uint32_t)VEC_PUSH(jumps, jump) + 1;
    return *first - 1;
  }
  const Jump *known = &jumps->items[*first - 1];
  if (known->thread == thread && known->to == to && (known->executed != 0) == is_conditional)
    return *first - 1;
  MapKey key = {map_pack(from, to), map_pack(thread, is_conditional)};
  uint32_t *row = map_slot(&rows->later_jumps, key);
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(jumps, jump);
  return *row;
}
