#include "model/merge_dumps.h"

#include "base/memory.h"
#include "model/schema.h"

typedef struct {
  Part part;
  PartId old_id;
} Numbered;

// A first dump, read alone, looks like a run that was not split. Returns whether any was.
static bool number_first_dumps(Profile *profile) {
  AUTO_MAP Map split = {0};
  VEC_EACH (part, &profile->parts)
    if (part->dump > 1)
      *map_slot(&split, (MapKey){map_pack(part->rank, part->process_id), part->command}) =
          part->dump;
  VEC_EACH (part, &profile->parts)
    if (!part->dump && map_get(&split, (MapKey){map_pack(part->rank, part->process_id),
                                                part->command}) != MAP_ABSENT)
      part->dump = 1;
  return split.count;
}

static int compare_parts(const void *a, const void *b) {
  const Numbered *first = a, *second = b;
  if (first->part.rank != second->part.rank)
    return first->part.rank < second->part.rank ? -1 : 1;
  uint64_t left = map_pack(first->part.process_id, first->part.dump);
  uint64_t right = map_pack(second->part.process_id, second->part.dump);
  if (left != right)
    return left < right ? -1 : 1;
  return (first->old_id > second->old_id) - (first->old_id < second->old_id);
}

static void renumber(Profile *profile, const Table *table, const PartId *new_ids) {
  Rows rows = table_rows(table, profile);
  for (const Column *column = table->columns; column < table->columns + table->column_count;
       column++)
    for (size_t i = 0; column->kind == COLUMN_ID && column->target == TABLE_PARTS && i < rows.count;
         i++) {
      char *row = rows.first + i * table->row_size;
      column_set(column, row, new_ids[column_get(column, row)]);
    }
}

void merge_order_dumps(Profile *profile) {
  // The heap's moments are in the order of their parts.
  if (!number_first_dumps(profile) || profile->moments.count)
    return;
  size_t count = profile->parts.count;
  AUTO_FREE Numbered *sorted = memory_new(count, sizeof *sorted);
  AUTO_FREE PartId *new_ids = memory_new(count, sizeof *new_ids);
  for (PartId id = 0; id < count; id++)
    sorted[id] = (Numbered){profile->parts.items[id], id};
  qsort(sorted, count, sizeof *sorted, compare_parts);
  for (PartId id = 0; id < count; id++) {
    profile->parts.items[id] = sorted[id].part;
    new_ids[sorted[id].old_id] = id;
  }
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    renumber(profile, table, new_ids);
}
