// A heap profile by site: the innermost line of the user's own on the way to an allocation. A stack
// with no such line has the function that called the allocator for its site.
#pragma once
#include "analysis/stack_sites.h"

typedef struct {
  int64_t count, amount;
} BlockSum;

// Groups of blocks, added up. Zeroed, it is empty.
typedef struct {
  BlockSum of_kind[BLOCK_KIND_COUNT];
  BlockSum sizes[BLOCK_RANK_COUNT], ages[AGE_RANK_COUNT];
} BlockTally;

typedef struct HeapSite {
  OwnPlace place;
  FunctionId host; // The symbol that holds the place.
  bool is_own;
  StringId callee;      // What the line calls for most of its blocks, unless that is the allocator.
  int64_t *values;      // By event.
  const uint32_t *rows; // Its `block_groups`.
  size_t row_count;
  BlockSum of_kind[BLOCK_KIND_COUNT];
} HeapSite;

typedef struct HeapSites {
  HeapSite *items;
  size_t count;
  const uint32_t *of_holding; // By row of `holdings`.
} HeapSites;

// Some may have no cost, as a site that only a snapshot names.
HeapSites heap_sites_find(Arena *arena, const Profile *profile);

void block_tally_add(BlockTally *tally, const BlockGroup *group);
BlockTally heap_site_tally(const Profile *profile, const HeapSite *site);

// The greatest size or age of a rank.
int64_t block_size_limit(uint32_t rank);
int64_t block_age_limit(uint32_t rank);

// The leaks that no suppression covers.
BlockSum blocks_unsuppressed(const BlockSum of_kind[BLOCK_KIND_COUNT]);

// How long a block was live, on average. It is 0 where that is too short for the clock to tell.
int64_t blocks_mean_life_ns(const BlockSum of_kind[BLOCK_KIND_COUNT]);

// The rank of the ages that most blocks do not pass, or AGE_RANK_COUNT if there is none.
uint32_t blocks_median_age(const BlockTally *tally);

// One event's value, by its name; 0 if the profile lacks it.
int64_t heap_value(const Profile *profile, const int64_t *values, const char *event);
