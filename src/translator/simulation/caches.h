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

// Entry 0 stands for every empty way, and its time stays 0. Those past the table share a bit.
enum { TABLE_BITS = 14, FIRST_IN_TABLE = 1, PAST_TABLE = MOST_FIRST_LEVEL_LINES };

typedef struct {
  uint64_t line; // Its address, or 0.
  uint64_t time;
} LineEntry;

// Zeroed, it is empty.
typedef struct {
  LineEntry entries[PAST_TABLE + MOST_FIRST_LEVEL_LINES];
  uint32_t ways[MOST_FIRST_LEVEL_LINES]; // By set and way: the entry of its line.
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

static inline uint32_t first_level_entry(const Geometry *geometry, uint64_t address) {
  return FIRST_IN_TABLE + (address >> geometry->line_bits) % (1 << TABLE_BITS);
}

static inline uint64_t geometry_first_way(const Geometry *geometry, uint64_t address) {
  return (address >> geometry->line_bits & geometry->set_mask) * geometry->ways;
}

// Says whether an access lies in one line, which is in the table. If so, it has been simulated.
static inline bool first_level_hits(FirstLevel *level, const Geometry *geometry, uint64_t address,
                                    uint64_t size, uint64_t *clock) {
  LineEntry *entry = &level->entries[first_level_entry(geometry, address)];
  if (entry->line != geometry_line(geometry, address + size - 1))
    return false;
  entry->time = ++*clock;
  return true;
}

// Both say whether any line of the access missed. `clock` is the time of the latest use.
bool first_level_access(FirstLevel *level, const Geometry *geometry, uint64_t address,
                        uint64_t size, uint64_t *clock);

// `lines` has each set's lines, the most recent first. Threads share it without a lock: two that
// meet in one set may lose or repeat a line there, as if their order had been another.
bool last_level_access(uint64_t *lines, const Geometry *geometry, uint64_t address, uint64_t size);
