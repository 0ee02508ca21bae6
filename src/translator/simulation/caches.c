#include "translator/simulation/caches.h"

#include <assert.h>
#include <stddef.h>

static_assert((int)MOST_FIRST_LEVEL_SETS <= 1 << TABLE_BITS, "an entry belongs to one set");

Geometry geometry_of(CacheShape shape) {
  return (Geometry){.line_mask = -(uint64_t)shape.line_size,
                    .line_bits = (uint32_t)__builtin_ctz(shape.line_size),
                    .set_mask = (uint32_t)(shape.size / shape.line_size / shape.ways - 1),
                    .ways = shape.ways};
}

void first_level_empty(FirstLevel *level, const Geometry *geometry) {
  for (uint64_t way = 0; way < geometry_line_count(geometry); way++)
    first_level_evict(level, geometry, &level->ways[way]);
}

uint32_t *first_level_oldest(FirstLevel *level, uint32_t *ways, uint64_t count) {
  uint32_t *chosen = ways;
  uint64_t oldest = UINT64_MAX;
  for (uint32_t *way = ways; way < ways + count; way++) {
    uint64_t time = first_level_at(level, *way)->time;
    chosen = time < oldest ? way : chosen;
    oldest = time < oldest ? time : oldest;
  }
  return chosen;
}

uint32_t *first_level_find_displaced(FirstLevel *level, const Geometry *geometry, uint64_t line) {
  uint64_t first = geometry_first_way(geometry, line);
  for (uint64_t way = first; way < first + geometry->ways; way++)
    if (level->entries[PAST_TABLE + way].line == line)
      return &level->ways[way];
  return NULL;
}

void first_level_displace(FirstLevel *level, const uint32_t *ways, uint32_t entry) {
  uint64_t way = (uint64_t)(ways - level->ways);
  while (level->ways[way] != entry * sizeof(LineEntry))
    way++;
  level->ways[way] = (uint32_t)((PAST_TABLE + way) * sizeof(LineEntry));
  level->entries[PAST_TABLE + way] = level->entries[entry];
  level->displaced[entry]++;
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
