#include "wasm/unpack_tables.h"

#include "model/schema.h"

static void read_column(Cursor *cursor, const Table *table, Column column, Rows rows) {
  Cursor local = *cursor; // So that it stays in registers.
  uint64_t value = 0;
  char *row = rows.first;
  for (size_t i = 0, row_size = table->row_size; i < rows.count; i++, row += row_size) {
    if (column.kind == COLUMN_BYTES)
      *column_bytes(&column, row) = cursor_text(&local);
    else
      column_set(&column, row, value += cursor_integer(&local));
  }
  *cursor = local;
}

static void read_values(Cursor *cursor, Values *values, size_t row_count, size_t event_count) {
  VEC_RESIZE(values, row_count * event_count);
  for (size_t event = 0; event < event_count; event++) {
    uint64_t value = 0;
    for (size_t row = 0; row < row_count; row++)
      values->items[row * event_count + event] = (int64_t)(value += cursor_integer(cursor));
  }
}

Profile *unpack_tables(Cursor *cursor) {
  Profile *profile = profile_new();
  for (uint64_t left = cursor_integer(cursor); left; left--)
    profile_intern(profile, cursor_text(cursor));
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    size_t count = (size_t)cursor_integer(cursor);
    if (table != &TABLES[TABLE_PROFILE])
      table_grow(table, profile, count);
    for (size_t i = 0; i < table->column_count; i++)
      read_column(cursor, table, table->columns[i], table_rows(table, profile));
    Values *values = table_values(table, profile);
    if (values)
      read_values(cursor, values, count, profile->events.count);
  }
  return profile;
}
