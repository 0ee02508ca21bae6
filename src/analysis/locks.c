#include "analysis/locks.h"

#include "base/buckets.h"
#include "base/str_ends.h"

typedef struct {
  Arena *arena;
  const Profile *profile;
  StackSites *sites;
  Buckets by_lock;
} Finder;

static LockSide find_side(const Finder *finder, LockId lock, bool is_holders) {
  LockSide side = {0};
  AUTO_VEC Waits waits = {0};
  BUCKET_EACH (row, &finder->by_lock, lock) {
    const LockWait *wait = &finder->profile->lock_waits.items[*row];
    if (is_holders != (bool)(wait->flags & LOCK_WAIT_IS_OF_HOLDER))
      continue;
    side.wait_ns += wait->wait_ns;
    VEC_PUSH(&waits, (Wait){wait->wait_ns, wait->thread, wait->stack, wait->location});
  }
  side.stacks = wait_groups_new(finder->arena, finder->sites, &waits, GROUP_BY_STACK);
  side.sites = wait_groups_new(finder->arena, finder->sites, &waits, GROUP_BY_SITE);
  side.thread_count = wait_groups_thread_count(side.sites);
  return side;
}

static int compare_rows(const void *left, const void *right) {
  const LockRow *a = left, *b = right;
  if (a->waiters.wait_ns != b->waiters.wait_ns)
    return a->waiters.wait_ns > b->waiters.wait_ns ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

// `leaders` gives for each lock the one whose row has its waits.
static LockRows find_rows(Arena *arena, const Profile *profile, const LockId *leaders) {
  LockRows rows = {profile, arena_new(arena, profile->locks.count, sizeof(LockRow)), 0};
  if (!profile->lock_waits.count)
    return rows;
  uint32_t *keys = arena_new(arena, profile->lock_waits.count, sizeof *keys);
  for (size_t row = 0; row < profile->lock_waits.count; row++)
    keys[row] = leaders[profile->lock_waits.items[row].lock];
  size_t *counts = arena_new(arena, profile->locks.count, sizeof *counts);
  for (LockId id = 0; id < profile->locks.count; id++)
    counts[leaders[id]]++;
  Finder finder = {arena, profile, stack_sites_new(arena, profile),
                   buckets_new(arena, keys, profile->lock_waits.count, profile->locks.count)};
  for (LockId id = 0; id < profile->locks.count; id++) {
    const Lock *lock = &profile->locks.items[id];
    LockSide waiters = find_side(&finder, id, false);
    if (waiters.wait_ns)
      rows.items[rows.count++] = (LockRow){id,
                                           lock,
                                           profile_string(profile, lock->name),
                                           waiters,
                                           find_side(&finder, id, true),
                                           counts[id]};
  }
  qsort(rows.items, rows.count, sizeof(LockRow), compare_rows);
  return rows;
}

static LockId *each_by_itself(Arena *arena, const Profile *profile) {
  LockId *leaders = arena_new(arena, profile->locks.count, sizeof *leaders);
  for (LockId id = 0; id < profile->locks.count; id++)
    leaders[id] = id;
  return leaders;
}

LockRows locks_find(Arena *arena, const Profile *profile) {
  return find_rows(arena, profile, each_by_itself(arena, profile));
}

LockRows locks_find_by_place(Arena *arena, LockRows each) {
  LockId *leaders = each_by_itself(arena, each.profile);
  AUTO_MAP Map by_place = {0};
  for (const LockRow *row = each.items; row < each.items + each.count; row++) {
    const StackSite *site = &row->waiters.sites.items->site;
    if (!lock_is_exclusion(row->lock) || !site->place.function)
      continue;
    LockId *leader = map_slot(&by_place, (MapKey){map_pack(site->place.function, row->lock->kind),
                                                  map_pack(site->place.file, site->place.line)});
    leaders[row->id] = *leader = *leader == MAP_ABSENT ? row->id : *leader;
  }
  return find_rows(arena, each.profile, leaders);
}

bool lock_name_has_kind(const LockRow *row) {
  Str rest = row->name;
  return str_take_prefix(&rest, str_from(lock_kind_name(row->lock->kind))) &&
         str_starts_with(rest, STR(" "));
}
