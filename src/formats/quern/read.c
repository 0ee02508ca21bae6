#include "formats/quern/read.h"

#include "formats/quern/integers.h"
#include "formats/quern/section.h"
#include "model/schema.h"

#include <inttypes.h>
#include <string.h>

// A column as it arrives, over any number of sections.
typedef struct {
  const Table *table;   // Null for the strings.
  const Column *column; // Null for the strings, and for a table's values.
  Str name;
  Str sizes_name; // Empty unless its items are runs of bytes.
  size_t row_count;
  VEC(uint64_t) sizes;
  VEC(char) bytes;
} Incoming;

typedef struct {
  Profile *profile;
  SectionReader *sections;
  VEC(Incoming) columns;
  VEC(uint64_t) integers; // Of the current section.
  Arena arena;
} Reader;

bool quern_recognize(Str head) {
  Str signature = QUERN_SIGNATURE;
  if (head.size < signature.size)
    return head.size && str_starts_with(signature, head);
  int wrong_bytes = 0;
  for (size_t i = 0; i < signature.size; i++)
    wrong_bytes += head.data[i] != signature.data[i];
  // The second form is what converting line ends leaves.
  return wrong_bytes <= 1 || str_starts_with(head, STR("\x89QUERN"));
}

static bool holds_bytes(const Incoming *incoming) {
  return !incoming->table || (incoming->column && incoming->column->kind == COLUMN_BYTES);
}

static void expect_column(Reader *reader, const Table *table, const Column *column, Str name) {
  Incoming incoming = {.table = table, .column = column, .name = name};
  if (holds_bytes(&incoming))
    incoming.sizes_name = str_format(&reader->arena, "%s.size", name.data);
  VEC_PUSH(&reader->columns, incoming);
}

static void expect_columns(Reader *reader) {
  expect_column(reader, NULL, NULL, STR("strings.text"));
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    for (const Column *column = table->columns; column < table->columns + table->column_count;
         column++)
      expect_column(reader, table, column,
                    str_format(&reader->arena, "%s.%s", table->name, column->name));
    if (table->values_offset)
      expect_column(reader, table, NULL, str_format(&reader->arena, "%s.values", table->name));
  }
}

static bool decode_integers(Reader *reader, const Section *section, Error *error) {
  if (section->type != SECTION_INTEGERS && section->type != SECTION_DIFFERENCES)
    return error_set(error, "type %d does not hold integers", section->type);
  VEC_RESIZE(&reader->integers, section->count);
  const uint8_t *at = (const uint8_t *)section->content.data;
  const uint8_t *end = at + section->content.size;
  uint64_t base = 0;
  VEC_EACH (integer, &reader->integers) {
    uint64_t value;
    if (!integer_get(&at, end, &value))
      return error_set(error, "an integer is cut short or too long");
    *integer = base + value;
    if (section->type == SECTION_DIFFERENCES)
      base += value;
  }
  return at == end || error_set(error, "there are bytes after its last integer");
}

static bool add_rows(Reader *reader, Incoming *incoming, size_t count, Error *error) {
  incoming->row_count += count;
  if (incoming->table == &TABLES[TABLE_PROFILE])
    return incoming->row_count <= 1 || error_set(error, "there is more than one row");
  if (incoming->table == &TABLES[TABLE_EVENTS] && incoming->row_count > PROFILE_EVENT_LIMIT)
    return error_set(error, "there are more events than the limit of 1,024");
  if (incoming->row_count >= UINT32_MAX)
    return error_set(error, "there are too many rows for 32-bit ids");
  if (incoming->table)
    table_grow(incoming->table, reader->profile, incoming->row_count);
  return true;
}

static bool store_numbers(Reader *reader, Incoming *incoming, Error *error) {
  size_t row = incoming->row_count;
  if (!add_rows(reader, incoming, reader->integers.count, error))
    return false;
  char *first = table_rows(incoming->table, reader->profile).first;
  size_t row_size = incoming->table->row_size;
  Column column = *incoming->column;
  VEC_EACH (integer, &reader->integers)
    if (!column_set(&column, first + row++ * row_size, *integer))
      return error_set(error, "%" PRIu64 " does not fit in 32 bits", *integer);
  return true;
}

static bool store_values(Reader *reader, const Table *table, Error *error) {
  size_t event_count = reader->profile->events.count;
  size_t count = reader->integers.count;
  if (!event_count || count % event_count)
    return error_set(error, "%zu values are not whole rows of %zu events", count, event_count);
  Values *values = table_values(table, reader->profile);
  size_t start = values->count;
  VEC_RESIZE(values, start + count);
  size_t row_count = count / event_count, event = 0, row = 0;
  VEC_EACH (integer, &reader->integers) {
    values->items[start + row * event_count + event] = (int64_t)*integer;
    if (++row == row_count) {
      row = 0;
      event++;
    }
  }
  return true;
}

static bool store_sizes(Reader *reader, Incoming *incoming, Error *error) {
  VEC_EACH (size, &reader->integers)
    VEC_PUSH(&incoming->sizes, *size);
  return add_rows(reader, incoming, reader->integers.count, error);
}

static bool store_bytes(Incoming *incoming, const Section *section, Error *error) {
  if (section->type != SECTION_BYTES || section->count != section->content.size)
    return error_set(error, "its type or count is wrong for plain bytes");
  size_t start = incoming->bytes.count;
  VEC_RESIZE(&incoming->bytes, start + section->count);
  memcpy(incoming->bytes.items + start, section->content.data, section->count);
  return true;
}

static bool store_section(Reader *reader, Section *section, Error *error) {
  Str name = str_from(section->name);
  VEC_EACH (incoming, &reader->columns) {
    bool has_sizes = holds_bytes(incoming);
    bool is_sizes = has_sizes && str_equal(name, incoming->sizes_name);
    if (!is_sizes && !str_equal(name, incoming->name))
      continue;
    if (!section_unpack(reader->sections, section, error))
      return false;
    if (has_sizes && !is_sizes)
      return store_bytes(incoming, section, error);
    if (!decode_integers(reader, section, error))
      return false;
    if (has_sizes)
      return store_sizes(reader, incoming, error);
    return incoming->column ? store_numbers(reader, incoming, error)
                            : store_values(reader, incoming->table, error);
  }
  return !section->is_required ||
         error_set(error, "this section is required, and unknown to this quern; upgrade quern");
}

// Cuts a column's joined bytes into its items.
static bool split_bytes(Profile *profile, const Incoming *incoming, Error *error) {
  Str rest = incoming->bytes.count ? (Str){incoming->bytes.items, incoming->bytes.count} : STR("");
  for (size_t row = 0; row < incoming->sizes.count; row++) {
    if (incoming->sizes.items[row] > rest.size)
      return error_set(error, "%s is shorter than its sizes state", incoming->name.data);
    Str item = {rest.data, (size_t)incoming->sizes.items[row]};
    rest = (Str){rest.data + item.size, rest.size - item.size};
    if (incoming->table) {
      char *cells = table_rows(incoming->table, profile).first + row * incoming->table->row_size;
      *column_bytes(incoming->column, cells) = str_copy(&profile->arena, item);
    } else if (profile_intern(profile, item) != row) {
      return error_set(error, "string %zu is repeated or out of place", row);
    }
  }
  return !rest.size || error_set(error, "%s is longer than its sizes state", incoming->name.data);
}

static bool finish_columns(Reader *reader, Error *error) {
  VEC_EACH (incoming, &reader->columns) {
    size_t table_count = incoming->table ? table_rows(incoming->table, reader->profile).count : 0;
    if (incoming->row_count && incoming->row_count < table_count)
      return error_set(error, "%s has %zu rows, and its table %zu", incoming->name.data,
                       incoming->row_count, table_count);
    if (holds_bytes(incoming) && !split_bytes(reader->profile, incoming, error))
      return false;
  }
  return true;
}

static bool read_sections(Reader *reader, Input *input, Error *error) {
  for (;;) {
    Section section;
    if (!section_read(reader->sections, &section, error))
      return false;
    if (strcmp(section.name, SECTION_END) == 0)
      break;
    if (!store_section(reader, &section, error))
      return section_locate_error(reader->sections, error);
  }
  if (input_peek(input, 1).size)
    return error_set(error, "%s: byte %" PRIu64 ": the file is damaged: it goes on after its end",
                     input_name(input), input_offset(input));
  return finish_columns(reader, error) || section_locate_error(reader->sections, error);
}

bool quern_read(Input *input, Profile *profile, Error *error) {
  Reader reader = {.profile = profile, .sections = section_reader_start(input, error)};
  if (!reader.sections)
    return false;
  expect_columns(&reader);
  bool is_read = read_sections(&reader, input, error);
  VEC_EACH (incoming, &reader.columns) {
    VEC_FREE(&incoming->sizes);
    VEC_FREE(&incoming->bytes);
  }
  VEC_FREE(&reader.columns);
  VEC_FREE(&reader.integers);
  arena_free(&reader.arena);
  section_reader_free(reader.sections);
  return is_read;
}
