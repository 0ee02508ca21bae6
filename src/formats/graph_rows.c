#include "formats/graph_rows.h"

#include "base/memory.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { LEAST_CAPACITY = 8, LENT_CAPACITY = 8192, GROWTH = 4, LOCATIONS_AHEAD = 256 };
enum { LEAST_BATCHED_SIZE = 256 << 10, BATCHES_TO_DOUBLE = 8 };

void graph_rows_free(GraphRows *rows) {
  VEC_EACH (index, &rows->indexes)
    if (index->slots != rows->lent_slots)
      free(index->slots);
  VEC_FREE(&rows->indexes);
  free(rows->lent_slots);
  VEC_FREE(&rows->by_location);
  map_free(&rows->costs);
  map_free(&rows->later_calls);
  map_free(&rows->later_jumps);
}

// A large file fills tens of megabytes of rows. Their pages are asked for in batches, since a fault
// for each would take a third of the time. Huge pages can be slower still in a virtual machine.
#define RESERVE_ROWS(vec, wanted)                                                                  \
  ((wanted) > (vec)->capacity ? (void)((vec)->items = grow_rows((vec)->items, &(vec)->capacity,    \
                                                                (wanted), sizeof *(vec)->items))   \
                              : (void)0)

static void *grow_rows(void *items, size_t *capacity, size_t wanted, size_t item_size) {
  size_t size = *capacity * item_size;
  if (size < LEAST_BATCHED_SIZE)
    return vec_grow(items, capacity, wanted, item_size);
  *capacity = MAX(wanted, *capacity + *capacity / BATCHES_TO_DOUBLE);
  char *block = memory_resize(items, *capacity, item_size), *fresh = block + size;
  fresh -= (uintptr_t)fresh % (size_t)getpagesize();
  madvise(fresh, (size_t)(block + *capacity * item_size - fresh), MADV_POPULATE_WRITE);
  return block;
}

static void insert(FunctionIndex *index, const Location *known, LocationId id) {
  const Location *place = &known[id];
  *function_index_slot(index, known, place->file, place->inlined, place->address, place->line) = id;
}

static void give_own_table(GraphRows *rows, FunctionIndex *index) {
  const Location *known = rows->profile->locations.items;
  FunctionIndex old = *index;
  if (old.count > UINT32_MAX / GROWTH / 2)
    memory_exhausted();
  for (index->capacity = LEAST_CAPACITY; index->capacity < old.count * GROWTH;)
    index->capacity *= 2;
  index->slots = memory_new(index->capacity, sizeof *index->slots);
  if (old.slots == rows->lent_slots) {
    for (LocationId id = old.first; id < old.first + old.count; id++)
      insert(index, known, id);
    return;
  }
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i] != LOCATION_UNKNOWN)
      insert(index, known, old.slots[i]);
  free(old.slots);
}

void graph_rows_prepare_location(GraphRows *rows, FunctionId function) {
  __auto_type known = &rows->profile->locations;
  RESERVE_ROWS(known, known->count + 1);
  if (!rows->lent_slots)
    rows->lent_slots = memory_new(LENT_CAPACITY, sizeof *rows->lent_slots);
  if (function >= rows->indexes.count)
    VEC_RESIZE(&rows->indexes, (size_t)function + 1);
  FunctionIndex *index = rows->index = &rows->indexes.items[function];
  rows->function = function;
  bool has_lost_table =
      index->slots == rows->lent_slots && index->first + index->count != known->count;
  if (!index->slots)
    *index = (FunctionIndex){rows->lent_slots, (LocationId)known->count, .capacity = LENT_CAPACITY};
  else if (has_lost_table || index->count >= index->capacity / 2)
    give_own_table(rows, index);
}

LocationId graph_rows_location(GraphRows *rows, Location location) {
  size_t known_count = rows->profile->locations.count;
  LocationId id = graph_rows_place(rows, location.function, location.file, location.inlined,
                                   location.address, location.line);
  if (id == known_count)
    rows->profile->locations.items[id].instruction_class = location.instruction_class;
  return id;
}

static LocationRows *rows_of(GraphRows *rows, LocationId location) {
  if (location >= rows->by_location.count) {
    size_t count = (size_t)location + LOCATIONS_AHEAD;
    RESERVE_ROWS(&rows->by_location, count);
    VEC_RESIZE(&rows->by_location, count);
  }
  return &rows->by_location.items[location];
}

static uint32_t *cost_slot(GraphRows *rows, Cost cost) {
  return map_slot(&rows->costs, (MapKey){cost.thread, cost.location});
}

size_t graph_rows_find_cost(GraphRows *rows, Cost cost) {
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
    RESERVE_ROWS(&profile->costs, profile->costs.count + 1);
    RESERVE_ROWS(&profile->cost_values, profile->cost_values.count + profile->events.count);
    profile_add_cost(profile, cost);
  }
  *latest = *row + 1;
  return *row;
}

static uint32_t add_call(Profile *profile, Call call) {
  RESERVE_ROWS(&profile->calls, profile->calls.count + 1);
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
  RESERVE_ROWS(jumps, jumps->count + 1);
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
