// A hash table from a pair of words to a nonzero id, on pages of its own. A
// zeroed Table is empty and ready.
#pragma once
#include <stdint.h>

typedef struct {
  uint64_t address;
  uint32_t owner, id;
} TableEntry;

typedef struct {
  TableEntry *entries;
  uint32_t count, capacity;
} Table;

// Returns 0 for an unknown key.
uint32_t table_get(const Table *table, uint64_t address, uint32_t owner);

void table_set(Table *table, uint64_t address, uint32_t owner, uint32_t id);

void table_clear(Table *table);
