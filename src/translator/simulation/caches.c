#include "translator/simulation/caches.h"

#include <assert.h>

static_assert((int)MOST_FIRST_LEVEL_SETS <= 1 << TABLE_BITS, "an entry belongs to one set");

Geometry geometry_of(CacheShape shape) {
  return (Geometry){.line_mask = -(uint64_t)shape.line_size,
                    .line_bits = (uint32_t)__builtin_ctz(shape.line_size),
                    .set_mask = (uint32_t)(shape.size / shape.line_size / shape.ways - 1),
                    .ways = shape.ways};
}

static void move_past_table(FirstLevel *level, uint64_t way, uint32_t entry) {
  while (level->ways[way] != entry)
    way++;
  level->ways[way] = (uint32_t)(PAST_TABLE + way);
  level->entries[PAST_TABLE + way] = level->entries[entry];
}

// For a line that is not in the table. Returns whether it was not in the cache either.
__attribute__((always_inline)) static inline bool
bring_in(FirstLevel *level, uint64_t first, uint32_t way_count, uint64_t line, uint32_t entry) {
  uint32_t *ways = &level->ways[first];
  uint64_t chosen = 0, oldest = UINT64_MAX;
  uint32_t all_bits = 0;
#pragma GCC unroll 8
  for (uint64_t way = 0; way < way_count; way++) {
    uint64_t time = level->entries[ways[way]].time;
    chosen = time < oldest ? way : chosen;
    oldest = time < oldest ? time : oldest;
    all_bits |= ways[way];
  }
  bool is_miss = true;
  for (uint64_t way = 0; all_bits & PAST_TABLE && way < way_count; way++)
    if (ways[way] && level->entries[ways[way]].line == line) {
      chosen = way;
      is_miss = false;
    }
  level->entries[ways[chosen]].line = 0;
  if (level->entries[entry].line)
    move_past_table(level, first, entry);
  ways[chosen] = entry;
  level->entries[entry].line = line;
  return is_miss;
}

bool first_level_access(FirstLevel *level, const Geometry *geometry, uint64_t address,
                        uint64_t size, uint64_t *clock) {
  enum { USUAL_WAYS = 8 };
  bool is_miss = false;
  uint64_t last = geometry_line(geometry, address + size - 1);
  for (uint64_t line = geometry_line(geometry, address);; line -= geometry->line_mask) {
    uint32_t entry = first_level_entry(geometry, line);
    uint64_t first = geometry_first_way(geometry, line);
    if (level->entries[entry].line != line)
      is_miss |= geometry->ways == USUAL_WAYS ? bring_in(level, first, USUAL_WAYS, line, entry)
                                              : bring_in(level, first, geometry->ways, line, entry);
    level->entries[entry].time = ++*clock;
    if (line == last)
      return is_miss;
  }
}

// Each line moves down one way, until the one that was wanted is met or the last falls out.
static bool move_to_front(uint64_t *set, uint32_t ways, uint64_t line) {
  uint64_t moving = __atomic_load_n(set, __ATOMIC_RELAXED);
  if (moving == line)
    return false;
  __atomic_store_n(set, line, __ATOMIC_RELAXED);
  for (uint32_t way = 1; way < ways; way++) {
    uint64_t next = __atomic_load_n(&set[way], __ATOMIC_RELAXED);
    __atomic_store_n(&set[way], moving, __ATOMIC_RELAXED);
    if (next == line || !next)
      return !next;
    moving = next;
  }
  return true;
}

bool last_level_access(uint64_t *lines, const Geometry *geometry, uint64_t address, uint64_t size) {
  bool is_miss = false;
  uint64_t last = geometry_line(geometry, address + size - 1);
  for (uint64_t line = geometry_line(geometry, address);; line -= geometry->line_mask) {
    is_miss |= move_to_front(&lines[geometry_first_way(geometry, line)], geometry->ways, line);
    if (line == last)
      return is_miss;
  }
}
