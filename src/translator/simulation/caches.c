#include "translator/simulation/caches.h"

#include <assert.h>

static_assert((int)MOST_FIRST_LEVEL_SETS <= 1 << TABLE_BITS, "an entry belongs to one set");

Geometry geometry_of(CacheShape shape) {
  return (Geometry){.line_mask = -(uint64_t)shape.line_size,
                    .line_bits = (uint32_t)__builtin_ctz(shape.line_size),
                    .set_mask = (uint32_t)(shape.size / shape.line_size / shape.ways - 1),
                    .ways = shape.ways};
}

void first_level_empty(FirstLevel *level, const Geometry *geometry) {
  for (uint64_t way = 0; way < geometry_line_count(geometry); way++) {
    first_level_evict(level, geometry, level->ways[way]);
    level->ways[way] = 0;
  }
}

static void move_past_table(FirstLevel *level, uint64_t way, uint32_t entry) {
  while (level->ways[way] != entry * sizeof(LineEntry))
    way++;
  level->ways[way] = (uint32_t)((PAST_TABLE + way) * sizeof(LineEntry));
  level->entries[PAST_TABLE + way] = level->entries[entry];
  level->displaced[entry]++;
}

static bool bring_in(FirstLevel *level, const Geometry *geometry, uint64_t line, uint64_t time) {
  uint64_t first = geometry_first_way(geometry, line), chosen = first, oldest = UINT64_MAX;
  bool is_miss = true;
  for (uint64_t way = first; way < first + geometry->ways && is_miss; way++) {
    const LineEntry *held = first_level_at(level, level->ways[way]);
    is_miss = held->line != line;
    chosen = held->time < oldest || !is_miss ? way : chosen;
    oldest = held->time < oldest ? held->time : oldest;
  }
  first_level_evict(level, geometry, level->ways[chosen]);
  level->ways[chosen] = 0;
  uint32_t entry = first_level_entry(geometry, line);
  if (level->entries[entry].line)
    move_past_table(level, first, entry);
  level->ways[chosen] = entry * sizeof(LineEntry);
  level->entries[entry] = (LineEntry){line, time};
  return is_miss;
}

bool first_level_use(FirstLevel *level, const Geometry *geometry, uint64_t line, uint64_t time) {
  LineEntry *entry = &level->entries[first_level_entry(geometry, line)];
  if (entry->line != line)
    return first_level_replace(level, geometry, line, time) ||
           bring_in(level, geometry, line, time);
  entry->time = time;
  return false;
}

bool first_level_access(FirstLevel *level, const Geometry *geometry, uint64_t address,
                        uint64_t size, uint64_t *time) {
  bool is_miss = false;
  uint64_t last = geometry_line(geometry, address + size - 1);
  for (uint64_t line = geometry_line(geometry, address);; line += geometry_line_size(geometry)) {
    is_miss |= first_level_use(level, geometry, line, *time += TICK);
    if (line == last)
      return is_miss;
  }
}

bool last_level_access(uint64_t *lines, const Geometry *geometry, uint64_t address, uint64_t size) {
  bool is_miss = false;
  uint64_t last = geometry_line(geometry, address + size - 1);
  for (uint64_t line = geometry_line(geometry, address);; line += geometry_line_size(geometry)) {
    is_miss |= last_level_use(lines, geometry, line);
    if (line == last)
      return is_miss;
  }
}
