#include "model/schema.h"
#include "serve/pack.h"

static void write_column(Pack *pack, const Table *table, const Column *column, Rows rows) {
  uint64_t previous = 0;
  for (size_t i = 0; i < rows.count; i++) {
    char *row = rows.first + i * table->row_size;
    if (column->kind == COLUMN_BYTES) {
      pack_text(pack, *column_bytes(column, row));
    } else {
      pack_integer(pack, column_get(column, row) - previous);
      previous = column_get(column, row);
    }
  }
}

static void write_values(Pack *pack, const Values *values, size_t event_count) {
  for (size_t event = 0; event < event_count; event++) {
    uint64_t previous = 0;
    for (size_t i = event; i < values->count; i += event_count) {
      pack_integer(pack, (uint64_t)values->items[i] - previous);
      previous = (uint64_t)values->items[i];
    }
  }
}

void pack_tables(Pack *pack, const Profile *profile) {
  pack_integer(pack, profile->strings.by_id.count);
  VEC_EACH (text, &profile->strings.by_id)
    pack_text(pack, *text);
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    Rows rows = table_rows(table, profile);
    pack_integer(pack, rows.count);
    for (size_t i = 0; i < table->column_count; i++)
      write_column(pack, table, &table->columns[i], rows);
    const Values *values = table_values(table, profile);
    if (values)
      write_values(pack, values, profile->events.count);
  }
}
