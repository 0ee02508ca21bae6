#include "record/count/tally_rows.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/balance.h"
#include "record/count/tally_threads.h"
#include "translator/protocol.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  const TallyEntry *start, *end;
} Entries;

typedef struct {
  Tally *tally;
  Profile *profile;
  LocationId *first_location; // For each function, and one more.
  VEC(int64_t) counts;        // For the function and thread in hand, by location and event.
  Map unexecuted;
} Writer;

static int compare_entries(const void *left, const void *right) {
  const TallyEntry *a = left, *b = right;
  if (a->place.thread != b->place.thread)
    return a->place.thread < b->place.thread ? -1 : 1;
  if (a->place.address != b->place.address)
    return a->place.address < b->place.address ? -1 : 1;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  return (a->detail > b->detail) - (a->detail < b->detail);
}

// Returns the entries' indexes, grouped by function; `ends` gets where each group ends.
static uint32_t *group_by_function(const Tally *tally, uint32_t *ends) {
  VEC_EACH (entry, &tally->entries)
    ends[entry->place.function]++;
  for (uint32_t function = 0, start = 0; function < tally->profile->functions.count; function++) {
    uint32_t size = ends[function];
    ends[function] = start;
    start += size;
  }
  uint32_t *order = memory_new(tally->entries.count, sizeof *order);
  for (uint32_t i = 0; i < tally->entries.count; i++)
    order[ends[tally->entries.items[i].place.function]++] = i;
  return order;
}

static size_t first_from(const Profile *profile, size_t low, size_t high, uint64_t address) {
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (profile->locations.items[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Finds or inserts a location of the last function, from `at` on.
static size_t ensure_location(Profile *profile, size_t at, Location location) {
  while (at < profile->locations.count && profile->locations.items[at].address < location.address)
    at++;
  if (at < profile->locations.count && profile->locations.items[at].address == location.address) {
    if (location.instruction_class != INSTRUCTION_UNKNOWN)
      profile->locations.items[at].instruction_class = location.instruction_class;
    return at;
  }
  size_t after = VEC_PUSH(&profile->locations, location) - at;
  if (after) {
    memmove(&profile->locations.items[at + 1], &profile->locations.items[at],
            after * sizeof location);
    profile->locations.items[at] = location;
  }
  return at;
}

static void add_locations(const Writer *writer, Entries entries, size_t first) {
  size_t start = first;
  for (const TallyEntry *entry = entries.start; entry < entries.end; entry++) {
    if (entry > entries.start && entry->place.thread != entry[-1].place.thread)
      start = first;
    Location location = {.address = entry->place.address, .function = entry->place.function};
    size_t at = start = ensure_location(writer->profile, start, location);
    for (size_t i = 0; i < entry->length; i++) {
      uint8_t instruction = writer->tally->instructions.items[entry->detail + i];
      location.instruction_class = instruction >> INSTRUCTION_LENGTH_BITS;
      at = ensure_location(writer->profile, at, location);
      location.address += instruction & INSTRUCTION_LENGTH_MASK;
    }
  }
}

static void sum_counts(Writer *writer, Entries entries, size_t first) {
  const Location *locations = &writer->profile->locations.items[first];
  writer->counts.count = 0;
  size_t width = writer->tally->width;
  VEC_RESIZE(&writer->counts, (writer->profile->locations.count - first) * width);
  size_t start = 0;
  for (const TallyEntry *entry = entries.start; entry < entries.end; entry++) {
    uint64_t address = entry->place.address;
    while (locations[start].address < address)
      start++;
    if (entry->kind == TALLY_CHARGE)
      writer->counts.items[start * width + entry->detail] += entry->count;
    for (size_t i = 0, at = start; i < entry->length; i++) {
      while (locations[at].address < address)
        at++;
      writer->counts.items[at * width] += entry->count;
      address += writer->tally->instructions.items[entry->detail + i] & INSTRUCTION_LENGTH_MASK;
    }
  }
}

static void add_jumps(const Writer *writer, Entries entries, size_t first) {
  Profile *profile = writer->profile;
  size_t end = profile->locations.count;
  for (const TallyEntry *entry = entries.start; entry < entries.end; entry++) {
    if (entry->kind != TALLY_JUMP)
      continue;
    Jump jump = {.taken = entry->count, .thread = entry->place.thread};
    for (; entry + 1 < entries.end && compare_entries(entry, entry + 1) == 0; entry++)
      jump.taken += entry[1].count;
    jump.from = (LocationId)first_from(profile, first, end, entry->place.address);
    jump.to = (LocationId)first_from(profile, first, end, entry->detail);
    if (profile->locations.items[jump.from].instruction_class == INSTRUCTION_CONDITIONAL_JUMP)
      jump.executed = writer->counts.items[(jump.from - first) * writer->tally->width];
    VEC_PUSH(&profile->jumps, jump);
  }
}

static void add_copies(Profile *profile, Entries entries, size_t first) {
  for (const TallyEntry *entry = entries.start; entry < entries.end; entry++)
    if (entry->kind == TALLY_COPY) {
      size_t location = first_from(profile, first, profile->locations.count, entry->place.address);
      VEC_PUSH(&profile->copies, (Copy){entry->count, entry->place.thread, (LocationId)location});
    }
}

// A thread may have stopped, or faulted, just after a jump.
static void add_jump_targets(Profile *profile, Entries entries, size_t first) {
  for (const TallyEntry *entry = entries.start; entry < entries.end; entry++)
    if (entry->kind == TALLY_JUMP)
      ensure_location(profile, first_from(profile, first, profile->locations.count, entry->detail),
                      (Location){.address = entry->detail, .function = entry->place.function});
}

static void add_costs(const Writer *writer, ThreadId thread, size_t first) {
  Profile *profile = writer->profile;
  size_t width = writer->tally->width;
  for (size_t at = first; at < profile->locations.count; at++) {
    const int64_t *values = &writer->counts.items[(at - first) * width];
    if (values_are_zero(values, width))
      continue;
    VEC_PUSH(&profile->costs, (Cost){thread, (LocationId)at});
    for (EventId event = 0; event < width; event++)
      VEC_PUSH(&profile->cost_values, values[event]);
  }
}

static void write_function(Writer *writer, Entries entries) {
  Profile *profile = writer->profile;
  size_t first = profile->locations.count;
  add_locations(writer, entries, first);
  add_jump_targets(profile, entries, first);
  add_copies(profile, entries, first);
  for (Entries own = {entries.start, entries.start}; own.start < entries.end; own.start = own.end) {
    ThreadId thread = own.start->place.thread;
    while (own.end < entries.end && own.end->place.thread == thread)
      own.end++;
    sum_counts(writer, own, first);
    add_costs(writer, thread, first);
    add_jumps(writer, own, first);
  }
}

// A signal handler can be called from an instruction that never ran.
static LocationId site_location(Writer *writer, TallyPlace site) {
  Profile *profile = writer->profile;
  size_t end = writer->first_location[site.function + 1];
  size_t at = first_from(profile, writer->first_location[site.function], end, site.address);
  if (at < end && profile->locations.items[at].address == site.address)
    return (LocationId)at;
  uint32_t *id = map_slot(&writer->unexecuted, (MapKey){site.address, site.function});
  if (*id == MAP_ABSENT)
    *id = (LocationId)VEC_PUSH(&profile->locations,
                               (Location){.address = site.address, .function = site.function});
  return *id;
}

static bool has_cost(const CallCounts *counts) {
  for (size_t event = 0; event < COUNT_OF(counts->inclusive); event++)
    if (counts->inclusive[event] > 0)
      return true;
  return false;
}

static void write_call(Writer *writer, const TallyCall *call) {
  CallCounts counts = tally_call_counts(writer->tally, call);
  // A forked child returns from calls that its parent made, and a thread may be killed
  // between two counters.
  int64_t count = MAX(counts.count, 0);
  Call row = {.count = count,
              .recursive_count = CLAMP(counts.recursive_count, 0, count),
              .thread = call->site.thread,
              .site = call->site.function ? site_location(writer, call->site) : LOCATION_UNKNOWN,
              .callee = call->callee};
  if (!row.count && !has_cost(&counts))
    return;
  int64_t *values = profile_add_call(writer->profile, row);
  for (EventId event = 0; event < writer->tally->width; event++)
    values[event] = MAX(counts.inclusive[event], 0);
}

// One function's entries lie all over the tally.
static void prefetch(const Tally *tally, const uint32_t *order, size_t next) {
  enum { NEAR = 16, FAR = 32 };
  if (next + FAR >= tally->entries.count)
    return;
  __builtin_prefetch(&tally->entries.items[order[next + FAR]]);
  const TallyEntry *near = &tally->entries.items[order[next + NEAR]];
  if (near->kind == TALLY_RUN)
    __builtin_prefetch(&tally->instructions.items[near->detail]);
}

// Pages that stay untouched take no memory, and large ones spare most of the page faults.
static void prefer_large_pages(void *items, size_t size) {
  enum { LARGE_PAGE = 2 * MEBIBYTE, WORTHWHILE_SIZE = 2 * LARGE_PAGE };
  size_t before_page = -(uintptr_t)items % PAGE_BYTES;
  if (size >= WORTHWHILE_SIZE)
    madvise((char *)items + before_page, size - PAGE_BYTES, MADV_HUGEPAGE);
}

#define RESERVE_ROWS(vec, wanted)                                                                  \
  (VEC_RESERVE(vec, wanted),                                                                       \
   prefer_large_pages((vec)->items, (vec)->capacity * sizeof *(vec)->items))

static void reserve_rows(const Tally *tally) {
  Profile *profile = tally->profile;
  size_t most = tally->instructions.count + tally->entries.count;
  RESERVE_ROWS(&profile->locations, most);
  RESERVE_ROWS(&profile->costs, most);
  RESERVE_ROWS(&profile->cost_values, most * tally->width);
  RESERVE_ROWS(&profile->jumps, tally->entries.count);
}

void tally_write_rows(Tally *tally) {
  Profile *profile = tally->profile;
  tally_order_threads(tally);
  reserve_rows(tally);
  size_t function_count = profile->functions.count;
  AUTO_FREE uint32_t *ends = memory_new(function_count, sizeof *ends);
  AUTO_FREE uint32_t *order = group_by_function(tally, ends);
  AUTO_FREE LocationId *first_location = memory_new(function_count + 1, sizeof *first_location);
  Writer writer = {.tally = tally, .profile = profile, .first_location = first_location};

  AUTO_VEC VEC(TallyEntry) own = {0};
  for (size_t function = 0, next = 0; function < function_count; function++) {
    first_location[function] = (LocationId)profile->locations.count;
    for (own.count = 0; next < ends[function]; next++) {
      prefetch(tally, order, next);
      VEC_PUSH(&own, tally->entries.items[order[next]]);
    }
    VEC_SORT(&own, compare_entries);
    if (own.count)
      write_function(&writer, (Entries){own.items, own.items + own.count});
  }
  first_location[function_count] = (LocationId)profile->locations.count;
  VEC_EACH (call, &tally->calls)
    write_call(&writer, call);
  for (DatumId id = 0; id < tally->data.count; id++)
    if (tally->data.items[id].site.function)
      profile->data.items[id].site = site_location(&writer, tally->data.items[id].site);
  VEC_FREE(&writer.counts);
  map_free(&writer.unexecuted);
  for (EventId event = 0; tally->needs_balancing && event < tally->width; event++)
    balance_inclusive_costs(profile, event);
}
