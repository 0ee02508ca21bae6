#include "translator/host/table.h"

#include "base/hash.h"
#include "translator/host/system.h"

enum { LEAST_CAPACITY = 1024 };

static TableEntry *find(const Table *table, uint64_t address, uint32_t owner) {
  uint32_t mask = table->capacity - 1;
  for (uint32_t at = hash_quickly(address + (WORD(owner) << 20));; at++) {
    TableEntry *entry = &table->entries[at & mask];
    if (!entry->id || (entry->address == address && entry->owner == owner))
      return entry;
  }
}

static void grow(Table *table) {
  Table old = *table;
  table->capacity = old.capacity ? old.capacity * 4 : LEAST_CAPACITY;
  table->entries = system_reserve(table->capacity * sizeof(TableEntry));
  for (const TableEntry *entry = old.entries; entry < old.entries + old.capacity; entry++)
    if (entry->id)
      *find(table, entry->address, entry->owner) = *entry;
  table_clear(&old);
}

uint32_t table_get(const Table *table, uint64_t address, uint32_t owner) {
  return table->count ? find(table, address, owner)->id : 0;
}

void table_set(Table *table, uint64_t address, uint32_t owner, uint32_t id) {
  if (table->count >= table->capacity / 4 * 3)
    grow(table);
  TableEntry *entry = find(table, address, owner);
  table->count += !entry->id;
  *entry = (TableEntry){address, owner, id};
}

void table_clear(Table *table) {
  if (table->entries)
    system_release(table->entries, table->capacity * sizeof(TableEntry));
  *table = (Table){0};
}
