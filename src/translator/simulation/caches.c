#include "translator/simulation/caches.h"

#include <assert.h>

static_assert((int)MOST_FIRST_LEVEL_SETS <= 1 << TABLE_BITS, "an entry belongs to one set");

Geometry geometry_of(CacheShape shape) {
  return (Geometry){.line_bits = (uint32_t)__builtin_ctz(shape.line_size),
                    .set_mask = (uint32_t)(shape.size / shape.line_size / shape.ways - 1),
                    .ways = shape.ways};
}

static uint64_t first_way(const Geometry *geometry, uint64_t line) {
  return (line >> geometry->line_bits & geometry->set_mask) * geometry->ways;
}

static void move_past_table(FirstLevel *level, uint64_t way, uint32_t entry) {
  while (level->entries[way] != entry)
    way++;
  uint32_t past = level->entries[way] = (uint32_t)(FIRST_PAST_TABLE + way);
  level->lines[past] = level->lines[entry];
  level->times[past] = level->times[entry];
}

// For a line that is not in the table. Returns whether it was not in the cache either.
static bool bring_in(FirstLevel *level, const Geometry *geometry, uint64_t line, uint32_t entry) {
  uint64_t first = first_way(geometry, line);
  uint32_t *ways = &level->entries[first];
  uint64_t chosen = 0, oldest = UINT64_MAX;
  uint32_t greatest = 0;
  for (uint64_t way = 0; way < geometry->ways; way++) {
    uint64_t time = level->times[ways[way]];
    chosen = time < oldest ? way : chosen;
    oldest = time < oldest ? time : oldest;
    greatest = ways[way] > greatest ? ways[way] : greatest;
  }
  bool is_miss = true;
  for (uint64_t way = 0; greatest >= FIRST_PAST_TABLE && way < geometry->ways; way++)
    if (ways[way] && level->lines[ways[way]] == line) {
      chosen = way;
      is_miss = false;
    }
  level->lines[ways[chosen]] = 0;
  if (level->lines[entry])
    move_past_table(level, first, entry);
  ways[chosen] = entry;
  level->lines[entry] = line;
  return is_miss;
}

bool first_level_access(FirstLevel *level, const Geometry *geometry, uint64_t address,
                        uint64_t size, uint64_t *clock) {
  bool is_miss = false;
  uint64_t last = geometry_line(geometry, address + size - 1);
  for (uint64_t line = geometry_line(geometry, address);; line += geometry_line_size(geometry)) {
    uint32_t entry = first_level_entry(geometry, line);
    if (level->lines[entry] != line)
      is_miss |= bring_in(level, geometry, line, entry);
    level->times[entry] = ++*clock;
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
  for (uint64_t line = geometry_line(geometry, address);; line += geometry_line_size(geometry)) {
    is_miss |= move_to_front(&lines[first_way(geometry, line)], geometry->ways, line);
    if (line == last)
      return is_miss;
  }
}
