#include "translator/cache/indirect.h"

#include "translator/cache/edges.h"
#include "translator/host/table.h"

#include <string.h>

enum { HASH_FACTOR = 0x61c88647, HASH_SHIFT = 13, FIRST_BUCKETS = 8, BUCKETS_FOR_A_TARGET = 4 };
enum { MOST_BUCKETS = 1 << (32 - HASH_SHIFT - 3) };

typedef uint32_t TargetId;

typedef struct {
  uint64_t address;
  CacheOffset code, miss_displacement;
  CacheOffset constant; // The 32 bits of the comparison that make it fail when overwritten.
  TargetId next;        // The site's target before this one.
  TargetId namesake;    // The target before this one with the same address.
} Target;

typedef struct {
  uint64_t mask, table;
} Lookup;

typedef struct {
  Lookup *lookup;
  CacheOffset exit_stub;
  CacheOffset first_miss; // The displacement that leads on from a call's first target.
  TargetId targets;       // Those in the table.
  uint32_t target_count;
} Site;

static Site *sites;
static uint32_t site_count;
static Target *targets;
static TargetId target_count = 1;
static Table by_address; // With the site's exit, or with ANY_SITE for the newest of all.
enum { ANY_SITE = 0 };

void indirect_clear(void) {
  // Each block has at most one site, and each target a row in the journal's exits.
  sites = system_renew(sites, BLOCK_LIMIT * sizeof *sites);
  targets = system_renew(targets, EXIT_LIMIT * sizeof *targets);
  site_count = 0;
  target_count = 1;
  table_clear(&by_address);
}

static uint64_t *bucket_for(uint64_t *table, uint64_t mask, uint64_t address) {
  uint32_t hash = (uint32_t)address * (uint32_t)HASH_FACTOR >> HASH_SHIFT;
  return &table[(hash & mask) / sizeof *table];
}

static void add_to_table(uint64_t *table, uint64_t mask, const Target *target) {
  uint64_t *bucket = bucket_for(table, mask, target->address);
  x86_patch(cache_pointer(target->miss_displacement), (const uint8_t *)*bucket);
  __atomic_store_n(bucket, WORD(cache_pointer(target->code)), __ATOMIC_RELEASE);
}

// Threads may be looking meanwhile. Chains always lead from newer targets to older
// ones, so they end; at worst a thread misses and asks.
static void add_all_to_table(uint64_t *table, uint64_t mask, const Site *site) {
  for (TargetId id = site->targets; id; id = targets[id].next) {
    const Target *target = &targets[id];
    uint64_t *bucket = bucket_for(table, mask, target->address);
    x86_patch(cache_pointer(target->miss_displacement), cache_pointer(site->exit_stub));
    // Until the table is published, a bucket holds the id of its first and last targets.
    TargetId first = (TargetId)*bucket;
    if (first)
      x86_patch(cache_pointer(targets[*bucket >> 32].miss_displacement),
                cache_pointer(target->code));
    *bucket = WORD(id) << 32 | (first ? first : id);
  }
  for (uint64_t *bucket = table; bucket <= table + mask / sizeof *table; bucket++)
    *bucket = WORD(cache_pointer(*bucket ? targets[(TargetId)*bucket].code : site->exit_stub));
}

static void new_table(Site *site, size_t bucket_count) {
  uint64_t *table = cache_new_data(bucket_count);
  uint64_t mask = (bucket_count - 1) * sizeof *table;
  add_all_to_table(table, mask, site);
  // The lookup reads the mask first, so it never has a new mask with an old table.
  __atomic_store_n(&site->lookup->table, WORD(table), __ATOMIC_RELEASE);
  __atomic_store_n(&site->lookup->mask, mask, __ATOMIC_RELEASE);
}

static const uint8_t *write_lookup(Site *site) {
  const uint8_t *start = cache.hot.at;
  site->lookup = (Lookup *)cache_new_data(sizeof(Lookup) / sizeof(uint64_t));
  new_table(site, FIRST_BUCKETS);
  x86_hash_to_eax(&cache.hot, R11, HASH_FACTOR, HASH_SHIFT);
  x86_op(&cache.hot, AND_TO_REGISTER, RAX, at_near(&site->lookup->mask));
  x86_op(&cache.hot, ADD_TO_REGISTER, RAX, at_near(&site->lookup->table));
  x86_jump_through(&cache.hot, at_base(RAX, 0));
  return start;
}

void indirect_add_site(Exit exit) {
  exit.detail = site_count++;
  Site *site = &sites[exit.detail];
  site->exit_stub = cache_offset(cache.cold.at);
  if (exit.kind == EXIT_INDIRECT_CALL || block_get(exit.block)->stub.kind != STUB_NONE) {
    exit_jump(&cache.hot, ALWAYS, exit);
  } else {
    exit_stub(exit_add(exit));
    write_lookup(site);
  }
}

static Target write_target(const Exit *exit, const Site *site, uint64_t address) {
  Target target = {.address = address, .code = cache_offset(cache.hot.at)};
  if (address > INT8_MAX && fits_32_bits((int64_t)address)) {
    x86_compare_constant(&cache.hot, in_register(R11), (int32_t)address);
    target.constant = cache_offset(cache.hot.at - sizeof(int32_t));
  } else {
    const uint64_t *constant = cache_constant(address);
    x86_op(&cache.hot, COMPARE, R11, at_near(constant));
    target.constant = cache_offset(constant) + sizeof(int32_t);
  }
  target.miss_displacement =
      cache_offset(x86_jump(&cache.hot, IF_NOT_EQUAL, cache_pointer(site->exit_stub)));
  edge_write(exit, address, SAVED_R11_TOO);
  return target;
}

static void add_first_target(const Exit *exit, Site *site, Target *target, uint64_t address) {
  bool runs_into_target = edge_take_back_jump(exit);
  *target = write_target(exit, site, address);
  site->first_miss = target->miss_displacement;
  if (!runs_into_target)
    x86_patch(cache_pointer(exit->displacement), cache_pointer(target->code));
}

static void add_table_target(const Exit *exit, Site *site, TargetId id, uint64_t address) {
  if (!site->lookup)
    x86_patch(cache_pointer(site->first_miss), write_lookup(site));
  targets[id] = write_target(exit, site, address);
  targets[id].next = site->targets;
  site->targets = id;
  size_t bucket_count = site->lookup->mask / sizeof(uint64_t) + 1;
  if (++site->target_count > bucket_count / BUCKETS_FOR_A_TARGET && bucket_count < MOST_BUCKETS)
    new_table(site, bucket_count * 2);
  else
    add_to_table((uint64_t *)site->lookup->table, site->lookup->mask, &targets[id]);
}

const uint8_t *indirect_link(ExitId exit_id, uint64_t address) {
  TargetId id = table_get(&by_address, address, exit_id);
  if (!id || targets[id].address != address) {
    const Exit *exit = exit_get(exit_id);
    Site *site = &sites[exit->detail];
    id = target_count++;
    table_set(&by_address, address, exit_id, id);
    cache_make_room();
    if (!site->lookup && !site->first_miss)
      add_first_target(exit, site, &targets[id], address);
    else
      add_table_target(exit, site, id, address);
    targets[id].namesake = table_get(&by_address, address, ANY_SITE);
    table_set(&by_address, address, ANY_SITE, id);
  }
  return cache_pointer(targets[id].code);
}

static void forget(Target *target) {
  const int32_t in_the_kernel = INT32_MIN;
  memcpy(cache_pointer(target->constant), &in_the_kernel, sizeof in_the_kernel);
  // No address, and each different, so that forgotten targets do not share a bucket.
  target->address = ~WORD(target - targets);
}

void indirect_forget(uint64_t start, uint64_t end) {
  for (Target *target = &targets[1]; target < &targets[target_count]; target++)
    if (target->address >= start && target->address < end)
      forget(target);
}

void indirect_forget_address(uint64_t address) {
  TargetId id = table_get(&by_address, address, ANY_SITE);
  for (; id && targets[id].address == address; id = targets[id].namesake)
    forget(&targets[id]);
}
