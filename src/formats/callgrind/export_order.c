#include "formats/callgrind/export_order.h"

#include "base/memory.h"

static int compare_keys(const uint64_t *a, const uint64_t *b, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
  return 0;
}

static int compare_locations(const void *first, const void *second, void *locations) {
  const Location *a = (const Location *)locations + *(const LocationId *)first;
  const Location *b = (const Location *)locations + *(const LocationId *)second;
  uint64_t a_key[] = {a->function, a->address, a->file, a->line, a->inlined};
  uint64_t b_key[] = {b->function, b->address, b->file, b->line, b->inlined};
  return compare_keys(a_key, b_key, COUNT_OF(a_key));
}

static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  uint64_t a_key[] = {a->thread, a->rank, a->kind, a->callee, a->row};
  uint64_t b_key[] = {b->thread, b->rank, b->kind, b->callee, b->row};
  return compare_keys(a_key, b_key, COUNT_OF(a_key));
}

// Locations that are the same place have the same rank.
static uint32_t *rank_locations(const Profile *profile) {
  size_t count = profile->locations.count;
  AUTO_FREE LocationId *ids = memory_new(count, sizeof *ids);
  for (LocationId id = 0; id < count; id++)
    ids[id] = id;
  qsort_r(ids, count, sizeof *ids, compare_locations, profile->locations.items);
  uint32_t *ranks = memory_new(count, sizeof *ranks);
  for (size_t i = 1; i < count; i++)
    ranks[ids[i]] = ranks[ids[i - 1]] +
                    (compare_locations(&ids[i - 1], &ids[i], profile->locations.items) != 0);
  return ranks;
}

Entries export_order(const Profile *profile) {
  Entries entries = {0};
  for (uint32_t row = 0; row < profile->costs.count; row++) {
    const Cost *cost = &profile->costs.items[row];
    VEC_PUSH(&entries, (Entry){.thread = cost->thread,
                               .kind = ENTRY_COST,
                               .row = row,
                               .location = cost->location});
  }
  for (uint32_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    if (call->site != LOCATION_UNKNOWN)
      VEC_PUSH(
          &entries,
          (Entry){.kind = ENTRY_CALL, .callee = call->callee, .row = row, .location = call->site});
  }
  for (uint32_t row = 0; row < profile->jumps.count; row++) {
    const Jump *jump = &profile->jumps.items[row];
    VEC_PUSH(
        &entries,
        (Entry){.thread = jump->thread, .kind = ENTRY_JUMP, .row = row, .location = jump->from});
  }
  AUTO_FREE uint32_t *ranks = rank_locations(profile);
  VEC_EACH (entry, &entries)
    entry->rank = ranks[entry->location];
  VEC_SORT(&entries, compare_entries);
  return entries;
}
