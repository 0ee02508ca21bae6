#include "analysis/heap_sites.h"

#include "analysis/time_events.h"
#include "analysis/values.h"
#include "base/buckets.h"
#include "base/map.h"
#include "base/time_units.h"

#include <string.h>

enum { SHORTEST_TIMED_LIFE_US = 10000 };

typedef struct {
  Arena *arena;
  const Profile *profile;
  StackSites *places;
  Map by_place, by_stack;
  VEC(HeapSite) sites;
  VEC(int64_t) callee_costs; // By site: of the stack that named its callee.
} Finder;

static HeapSite describe(const Finder *finder, StackId stack, LocationId location) {
  const Profile *profile = finder->profile;
  OwnPlace place = stack_site(finder->places, stack, location).place;
  if (place.location)
    return (HeapSite){place, profile->locations.items[place.location].function, .is_own = true};
  FunctionId host = profile->stacks.items[stack].function;
  const Function *function = &profile->functions.items[host];
  place = (OwnPlace){location, .function = function->name, .file = function->file};
  return (HeapSite){place, .host = host};
}

// Inlined copies of one line are one site, and so are a template's instances.
static uint32_t find_site(Finder *finder, StackId stack, LocationId location) {
  uint32_t *known = map_slot(&finder->by_stack, (MapKey){stack, location});
  if (*known != MAP_ABSENT)
    return *known;
  HeapSite site = describe(finder, stack, location);
  const OwnPlace *place = &site.place;
  MapKey key = place->line ? (MapKey){place->line, place->file} : (MapKey){0, site.host};
  uint32_t *id = map_slot(&finder->by_place, key);
  if (*id == MAP_ABSENT) {
    site.values = values_new(finder->arena, 1, finder->profile->events.count);
    *id = (uint32_t)VEC_PUSH(&finder->sites, site);
    VEC_PUSH(&finder->callee_costs, -1);
  }
  return *known = *id;
}

static void add_costs(Finder *finder) {
  const Profile *profile = finder->profile;
  for (size_t row = 0; row < profile->stack_costs.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    const int64_t *values = profile_stack_values(profile, row);
    uint32_t id = find_site(finder, cost->stack, cost->location);
    HeapSite *site = &finder->sites.items[id];
    values_add(site->values, values, profile->events.count);
    if (site->is_own && profile->events.count && *values > finder->callee_costs.items[id]) {
      finder->callee_costs.items[id] = *values;
      site->callee = stack_site(finder->places, cost->stack, cost->location).callee;
    }
  }
}

static void add_to_sum(BlockSum *sum, const BlockGroup *group) {
  sum->count += group->count;
  sum->amount += group->amount;
}

static void add_groups(Finder *finder) {
  const Profile *profile = finder->profile;
  uint32_t *ids = arena_new(finder->arena, profile->block_groups.count, sizeof *ids);
  for (size_t row = 0; row < profile->block_groups.count; row++) {
    const BlockGroup *group = &profile->block_groups.items[row];
    ids[row] = find_site(finder, group->stack, group->location);
    if (group->kind < BLOCK_KIND_COUNT)
      add_to_sum(&finder->sites.items[ids[row]].of_kind[group->kind], group);
  }
  Buckets rows = buckets_new(finder->arena, ids, profile->block_groups.count, finder->sites.count);
  for (size_t id = 0; id < finder->sites.count; id++) {
    finder->sites.items[id].rows = rows.items + rows.starts[id];
    finder->sites.items[id].row_count = rows.starts[id + 1] - rows.starts[id];
  }
}

HeapSites heap_sites_find(Arena *arena, const Profile *profile) {
  AUTO_ARENA Arena scratch = {0};
  Finder finder = {arena, profile, .places = stack_sites_new(&scratch, profile)};
  add_costs(&finder);
  uint32_t *of_holding = arena_new(arena, profile->holdings.count, sizeof *of_holding);
  for (size_t row = 0; row < profile->holdings.count; row++) {
    const Holding *holding = &profile->holdings.items[row];
    of_holding[row] = find_site(&finder, holding->stack, holding->location);
  }
  add_groups(&finder);
  HeapSites sites = {arena_new(arena, finder.sites.count, sizeof(HeapSite)), finder.sites.count,
                     of_holding};
  if (sites.count)
    memcpy(sites.items, finder.sites.items, sites.count * sizeof(HeapSite));
  map_free(&finder.by_place);
  map_free(&finder.by_stack);
  VEC_FREE(&finder.sites);
  VEC_FREE(&finder.callee_costs);
  return sites;
}

void block_tally_add(BlockTally *tally, const BlockGroup *group) {
  if (group->kind < BLOCK_KIND_COUNT)
    add_to_sum(&tally->of_kind[group->kind], group);
  if (group->kind == BLOCKS_OF_SIZE)
    add_to_sum(&tally->sizes[group->rank], group);
  if (group->kind == BLOCKS_OF_AGE)
    add_to_sum(&tally->ages[group->rank], group);
}

BlockTally heap_site_tally(const Profile *profile, const HeapSite *site) {
  BlockTally tally = {0};
  for (size_t i = 0; i < site->row_count; i++)
    block_tally_add(&tally, &profile->block_groups.items[site->rows[i]]);
  return tally;
}

int64_t block_size_limit(uint32_t rank) {
  return rank < BLOCK_RANK_COUNT - 1 ? (int64_t)1 << rank : INT64_MAX;
}

int64_t block_age_limit(uint32_t rank) {
  return rank ? (int64_t)1 << AGE_RANK_BITS * rank : 0;
}

BlockSum blocks_unsuppressed(const BlockSum of_kind[BLOCK_KIND_COUNT]) {
  BlockSum leaked = of_kind[BLOCKS_LEAKED], suppressed = of_kind[BLOCKS_SUPPRESSED];
  return (BlockSum){value_max(0, leaked.count - suppressed.count),
                    value_max(0, leaked.amount - suppressed.amount)};
}

int64_t blocks_mean_life_ns(const BlockSum of_kind[BLOCK_KIND_COUNT]) {
  int64_t count = of_kind[BLOCKS_OF_SIZE].count;
  int64_t mean_us = count ? of_kind[BLOCKS_LIVE_TIME].amount / count : 0;
  return mean_us < SHORTEST_TIMED_LIFE_US ? 0
                                          : value_min(mean_us, INT64_MAX / NS_PER_US) * NS_PER_US;
}

uint32_t blocks_median_age(const BlockTally *tally) {
  int64_t left = tally->of_kind[BLOCKS_OF_SIZE].count / 2;
  uint32_t rank = 0;
  while (rank < AGE_RANK_COUNT && (left -= tally->ages[rank].count) >= 0)
    rank++;
  return rank;
}

int64_t heap_value(const Profile *profile, const int64_t *values, const char *event) {
  EventId id = event_named(profile, str_from(event));
  return id == NO_EVENT ? 0 : values[id];
}
