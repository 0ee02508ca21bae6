// The simulated caches: least recently used, write-allocate, with the set chosen by the low bits
// of the line's number.
//
// A first level keeps no order, only the time at which each line was last used. Its lines are
// found through a table far larger than the cache, indexed by more of the address. So translated
// code settles a hit with one comparison and one store, whichever way the line is in. A line that
// another has pushed out of its place in the table, but not out of the cache, has an entry past
// the table, where only the code here looks.
//
// This runs beside the program's vector registers, so it may call nothing outside its folder.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>

// Entry 0 stands for every empty way, and its time stays 0.
enum { TABLE_BITS = 14, FIRST_IN_TABLE = 1, PAST_TABLE = FIRST_IN_TABLE + (1 << TABLE_BITS) };

// Times are multiples of this, so that a time and a way make one number.
enum { TICK = 16 };

typedef struct {
  uint64_t line; // Its address, or 0.
  uint64_t time;
} LineEntry;

// Zeroed, it is empty.
typedef struct {
  LineEntry entries[PAST_TABLE + MOST_FIRST_LEVEL_LINES];
  uint32_t ways[MOST_FIRST_LEVEL_LINES]; // By set and way: its line's entry, in bytes.
  uint32_t displaced[PAST_TABLE];        // By entry: how many of its lines are past the table.
} FirstLevel;

typedef struct {
  uint64_t line_mask; // Clears the offset within a line.
  uint32_t line_bits, set_mask, ways;
} Geometry;

Geometry geometry_of(CacheShape shape);

static inline uint64_t geometry_line_size(const Geometry *geometry) {
  return UINT64_C(1) << geometry->line_bits;
}

static inline uint64_t geometry_line(const Geometry *geometry, uint64_t address) {
  return address & geometry->line_mask;
}

static inline bool geometry_straddles(const Geometry *geometry, uint64_t address, uint64_t size) {
  return geometry_line(geometry, address ^ (address + size - 1));
}

static inline uint32_t first_level_entry(const Geometry *geometry, uint64_t address) {
  return FIRST_IN_TABLE + (address >> geometry->line_bits) % (1 << TABLE_BITS);
}

static inline uint64_t geometry_first_way(const Geometry *geometry, uint64_t address) {
  return (address >> geometry->line_bits & geometry->set_mask) * geometry->ways;
}

static inline uint64_t geometry_line_count(const Geometry *geometry) {
  return (geometry->set_mask + UINT64_C(1)) * geometry->ways;
}

static inline LineEntry *first_level_at(FirstLevel *level, uint32_t offset) {
  return (LineEntry *)((char *)level->entries + offset);
}

static inline void first_level_evict(FirstLevel *level, const Geometry *geometry, uint32_t *way) {
  LineEntry *entry = first_level_at(level, *way);
  if (__builtin_expect(*way >= PAST_TABLE * sizeof *entry, false))
    level->displaced[first_level_entry(geometry, entry->line)]--;
  entry->line = 0;
  *way = 0;
}

void first_level_empty(FirstLevel *level, const Geometry *geometry);

__attribute__((always_inline)) static inline uint32_t *oldest_of(FirstLevel *level, uint32_t *ways,
                                                                 uint64_t count) {
  uint64_t oldest[2] = {UINT64_MAX, UINT64_MAX}; // Two chains, which run side by side.
#pragma GCC unroll 16
  for (uint64_t way = 0; way < count; way++) {
    uint64_t time_and_way = first_level_at(level, ways[way])->time + way;
    // Written so as to test the carry alone, which some processors do in half the time.
    __asm__("cmp %0, %1; cmovb %1, %0" : "+r"(oldest[way % 2]) : "r"(time_and_way) : "cc");
  }
  return &ways[(oldest[0] < oldest[1] ? oldest[0] : oldest[1]) % TICK];
}

uint32_t *first_level_oldest(FirstLevel *level, uint32_t *ways, uint64_t count);

// The way that holds the line, if its entry is past the table.
uint32_t *first_level_find_displaced(FirstLevel *level, const Geometry *geometry, uint64_t line);
void first_level_displace(FirstLevel *level, const uint32_t *ways, uint32_t entry);

// Says whether the line missed. `time` is later than that of any other line in its set.
__attribute__((always_inline)) static inline bool
first_level_use(FirstLevel *level, const Geometry *geometry, uint64_t line, uint64_t time) {
  uint32_t entry = first_level_entry(geometry, line);
  if (level->entries[entry].line == line) {
    level->entries[entry].time = time;
    return false;
  }
  uint32_t *ways = &level->ways[geometry_first_way(geometry, line)];
  uint32_t *held = level->displaced[entry] ? first_level_find_displaced(level, geometry, line) : 0;
  uint32_t *way = held                   ? held
                  : geometry->ways == 8  ? oldest_of(level, ways, 8)
                  : geometry->ways == 12 ? oldest_of(level, ways, 12)
                                         : first_level_oldest(level, ways, geometry->ways);
  first_level_evict(level, geometry, way);
  if (level->entries[entry].line)
    first_level_displace(level, ways, entry);
  *way = entry * sizeof(LineEntry);
  level->entries[entry] = (LineEntry){line, time};
  return !held;
}

// `lines` has each set's lines, the most recent first. Threads share it without a lock: two that
// meet in one set may lose or repeat a line there, as if their order had been another.
static inline bool last_level_use(uint64_t *lines, const Geometry *geometry, uint64_t line) {
  uint64_t *way = &lines[geometry_first_way(geometry, line)];
  const uint64_t *end = way + geometry->ways;
  // Each line moves down one way, until the wanted one is met or the last falls out.
  for (uint64_t moving = line; moving && way < end; way++) {
    uint64_t next = __atomic_load_n(way, __ATOMIC_RELAXED);
    if (next != moving)
      __atomic_store_n(way, moving, __ATOMIC_RELAXED);
    if (next == line)
      return false;
    moving = next;
  }
  return true;
}

// The same for an access of any size, which misses if any of its lines does. `time` is that of
// the latest use.
bool first_level_access(FirstLevel *level, const Geometry *geometry, uint64_t address,
                        uint64_t size, uint64_t *time);
bool last_level_access(uint64_t *lines, const Geometry *geometry, uint64_t address, uint64_t size);
