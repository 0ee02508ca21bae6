#include "formats/quern/write.h"

#include "base/memory.h"
#include "formats/quern/integers.h"
#include "formats/quern/section.h"
#include "model/schema.h"

#include <string.h>

// A table goes out in batches of rows, so that a batch is still in the cache for its next
// column and the buffers stay small.
enum { BATCH_ROWS = 16 * 1024, BUFFER_SIZE = BATCH_ROWS * INTEGER_SIZE_LIMIT };

typedef struct {
  SectionWriter *sections;
  uint8_t *buffer;
  char name[SECTION_NAME_LIMIT + 1]; // Of the current column.
  bool is_optional;
} Writer;

// Items of one column, `stride` bytes apart.
typedef struct {
  const char *first;
  size_t count, stride;
} Cells;

static void set_name(Writer *writer, const char *table, const char *column, const char *suffix) {
  snprintf(writer->name, sizeof writer->name, "%s.%s%s", table, column, suffix);
}

static void flush(Writer *writer, SectionType type, size_t count, const uint8_t *end) {
  Str content = {(const char *)writer->buffer, (size_t)(end - writer->buffer)};
  section_write(writer->sections,
                (Section){writer->name, type, !writer->is_optional, count, content});
}

// Inlined with a constant size, so that the loop does not test it.
static inline __attribute__((always_inline)) uint8_t *put_differences(uint8_t *end, Cells cells,
                                                                      size_t size) {
  uint64_t previous = 0;
  for (size_t i = 0; i < cells.count; i++) {
    uint64_t value = column_get(&(Column){.size = size}, cells.first + i * cells.stride);
    end = integer_put(end, value - previous);
    previous = value;
  }
  return end;
}

static void write_numbers(Writer *writer, Cells cells, size_t size) {
  uint8_t *end = size == sizeof(uint32_t)
                     ? put_differences(writer->buffer, cells, sizeof(uint32_t))
                     : put_differences(writer->buffer, cells, sizeof(uint64_t));
  flush(writer, SECTION_DIFFERENCES, cells.count, end);
}

// Event by event: neighbouring instructions mostly have the same count.
static void write_values(Writer *writer, const int64_t *values, size_t row_count,
                         size_t event_count) {
  uint8_t *end = writer->buffer;
  uint64_t previous = 0;
  for (size_t event = 0; event < event_count; event++) {
    for (size_t row = 0; row < row_count; row++) {
      uint64_t value = (uint64_t)values[row * event_count + event];
      end = integer_put(end, value - previous);
      previous = value;
    }
  }
  flush(writer, SECTION_DIFFERENCES, row_count * event_count, end);
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static Str str_at(Cells strs, size_t index) {
  return *(const Str *)(strs.first + index * strs.stride);
}

static void write_sizes(Writer *writer, Cells strs) {
  for (size_t start = 0; start < strs.count; start += BATCH_ROWS) {
    size_t count = smaller(strs.count - start, BATCH_ROWS);
    uint8_t *end = writer->buffer;
    for (size_t i = start; i < start + count; i++)
      end = integer_put(end, str_at(strs, i).size);
    flush(writer, SECTION_INTEGERS, count, end);
  }
}

static void write_joined(Writer *writer, Cells strs) {
  size_t used = 0;
  for (size_t i = 0; i < strs.count; i++) {
    for (Str rest = str_at(strs, i); rest.size;) {
      size_t size = smaller(rest.size, BUFFER_SIZE - used);
      memcpy(writer->buffer + used, rest.data, size);
      rest = (Str){rest.data + size, rest.size - size};
      used += size;
      if (used == BUFFER_SIZE) {
        flush(writer, SECTION_BYTES, used, writer->buffer + used);
        used = 0;
      }
    }
  }
  if (used)
    flush(writer, SECTION_BYTES, used, writer->buffer + used);
}

static void write_strs(Writer *writer, const char *table, const char *column, Cells strs) {
  set_name(writer, table, column, ".size");
  write_sizes(writer, strs);
  set_name(writer, table, column, "");
  write_joined(writer, strs);
}

static void write_table(Writer *writer, const Profile *profile, const Table *table) {
  Rows rows = table_rows(table, profile);
  for (size_t start = 0; start < rows.count; start += BATCH_ROWS) {
    for (size_t i = 0; i < table->column_count; i++) {
      const Column *column = &table->columns[i];
      Cells cells = {rows.first + start * table->row_size + column->offset,
                     smaller(rows.count - start, BATCH_ROWS), table->row_size};
      writer->is_optional = table->is_optional || column->is_optional;
      if (column->kind == COLUMN_BYTES) {
        write_strs(writer, table->name, column->name, cells);
      } else {
        set_name(writer, table->name, column->name, "");
        write_numbers(writer, cells, column->size);
      }
    }
  }

  const Values *values = table_values(table, profile);
  size_t event_count = profile->events.count;
  if (!values || !event_count)
    return;
  set_name(writer, table->name, "values", "");
  writer->is_optional = table->is_optional;
  size_t batch_rows = BATCH_ROWS / event_count;
  for (size_t start = 0; start < rows.count; start += batch_rows)
    write_values(writer, values->items + start * event_count,
                 smaller(rows.count - start, batch_rows), event_count);
}

bool quern_write(const Profile *profile, FILE *stream, Error *error) {
  if (profile->events.count > PROFILE_EVENT_LIMIT)
    return error_set(error, "the profile has more events than the limit of 1,024");
  AUTO_FREE uint8_t *buffer = memory_resize(NULL, BUFFER_SIZE, 1);
  Writer writer = {.sections = section_writer_start(stream), .buffer = buffer};
  if (profile->samples.count || profile->moments.count) // Such a profile has little machine code.
    section_writer_prefer_size(writer.sections);
  const Strings *strings = &profile->strings;
  write_strs(&writer, "strings", "text",
             (Cells){(const char *)strings->by_id.items, strings->by_id.count, sizeof(Str)});
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    write_table(&writer, profile, table);
  section_writer_finish(writer.sections);
  return true;
}
