// A .quern file is changed at one of three levels: the rows of its profile, which reaches the
// analysis; a section, which reaches the reader; or its bytes, which reaches the checksums.
#include "base/memory.h"
#include "formats/input.h"
#include "formats/quern/section.h"
#include "formats/quern/write.h"
#include "harness.h"
#include "model/schema.h"
#include "mutators.h"

#include <glib.h>
#include <libdeflate.h>
#include <string.h>

enum { GROWTH = 32 };

static size_t below(unsigned *seed, size_t limit) {
  return limit ? (size_t)rand_r(seed) % limit : 0;
}

static uint64_t other_number(unsigned *seed, uint64_t old, size_t size) {
  const uint64_t power = UINT64_C(1) << below(seed, size * CHAR_BIT);
  const uint64_t choices[] = {0, 1, old + 1, old - 1, old ^ power, power, power - 1, -old, old / 2};
  return choices[below(seed, COUNT_OF(choices))];
}

static Str other_text(Arena *arena, Str old) {
  char *text = arena_new(arena, old.size + GROWTH, 1);
  if (old.size)
    memcpy(text, old.data, old.size);
  return (Str){text, LLVMFuzzerMutate((uint8_t *)text, old.size, old.size + GROWTH)};
}

static void change_cell(unsigned *seed, Profile *profile, const Table *table, char *row) {
  const Column *column = &table->columns[below(seed, table->column_count)];
  if (column->kind == COLUMN_BYTES) {
    *column_bytes(column, row) = other_text(&profile->arena, *column_bytes(column, row));
    return;
  }
  uint64_t value = column_get(column, row);
  if (column->kind == COLUMN_ID)
    value = below(seed, table_rows(&TABLES[column->target], profile).count);
  else if (column->kind != COLUMN_STRING)
    value = other_number(seed, value, column->size);
  else if (below(seed, 2) || value >= profile->strings.by_id.count)
    value = below(seed, profile->strings.by_id.count);
  else
    value = profile_intern(profile, other_text(&profile->arena, profile_string(profile, value)));
  column_set(column, row, value);
}

// Tables must agree on their sums, so the first cell of each moves with the one chosen.
static void change_value(unsigned *seed, Profile *profile, Values *values) {
  size_t at = below(seed, values->count);
  uint64_t old = values->items[at], change = other_number(seed, old, sizeof old) - old;
  values->items[at] = (int64_t)(old + change);
  Values *twin = values == &profile->cost_values    ? &profile->stack_values
                 : values == &profile->stack_values ? &profile->cost_values
                                                    : NULL;
  if (twin && twin->count) {
    int64_t *value = &twin->items[at % profile->events.count];
    *value = (int64_t)((uint64_t)*value + change);
  }
}

static void set_row_count(Profile *profile, const Table *table, size_t count) {
  table_grow(table, profile, count);
  ((Values *)((char *)profile + table->offset))->count = count;
  Values *values = table_values(table, profile);
  if (values)
    VEC_RESIZE(values, count * profile->events.count);
}

static void change_table(unsigned *seed, Profile *profile) {
  enum { ADD_ROW, DROP_ROW, CHANGE_VALUE, WAYS = 8 };
  const Table *table = &TABLES[below(seed, TABLE_COUNT)];
  size_t count = table_rows(table, profile).count, row = below(seed, count);
  size_t way = count ? below(seed, WAYS) : ADD_ROW;
  bool is_fixed = table == &TABLES[TABLE_PROFILE] || table == &TABLES[TABLE_EVENTS];
  if (way == CHANGE_VALUE && table_values(table, profile)) {
    change_value(seed, profile, table_values(table, profile));
    return;
  }
  if (way == DROP_ROW && !is_fixed) {
    set_row_count(profile, table, count - 1);
    return;
  }
  if (way == ADD_ROW && !is_fixed) {
    set_row_count(profile, table, count + 1);
    char *first = table_rows(table, profile).first;
    memmove(first + count * table->row_size, first + row * table->row_size, table->row_size);
    row = count;
  }
  change_cell(seed, profile, table, table_rows(table, profile).first + row * table->row_size);
}

static bool rewrite_rows(unsigned *seed, const char *path, FILE *stream) {
  const size_t most_changes = 12;
  Error error;
  AUTO_PROFILE Profile *profile = formats_read(path, &error);
  if (!profile)
    return false;
  for (size_t left = 1 + below(seed, 1 + below(seed, most_changes)); left--;)
    change_table(seed, profile);
  return quern_write(profile, stream, &error);
}

static void write_changed(unsigned *seed, SectionWriter *writer, Section section) {
  enum { DROP, REPEAT, RETYPE, RECOUNT, WAYS = 8 };
  AUTO_ARENA Arena arena = {0};
  size_t way = below(seed, WAYS);
  if (way == REPEAT)
    section_write(writer, section);
  if (way == RETYPE)
    section.type = below(seed, SECTION_DIFFERENCES + 2);
  if (way == RECOUNT)
    section.count = other_number(seed, section.count, sizeof(uint32_t));
  if (way > RECOUNT) {
    Str changed = other_text(&arena, section.content);
    section.count += changed.size - section.content.size;
    section.content = changed;
  }
  if (way != DROP && section.content.size <= SECTION_SIZE_LIMIT)
    section_write(writer, section);
}

static bool rewrite_sections(unsigned *seed, const char *path, FILE *stream) {
  const size_t odds = 50;
  Error error;
  Input *input = input_open(path, NULL, &error);
  SectionReader *reader = input ? section_reader_start(input, &error) : NULL;
  if (reader) {
    SectionWriter *writer = section_writer_start(stream);
    for (Section section; section_read(reader, &section, &error) &&
                          section_unpack(reader, &section, &error) && section.name[0] &&
                          strcmp(section.name, SECTION_END);)
      if (below(seed, odds))
        section_write(writer, section);
      else
        write_changed(seed, writer, section);
    section_writer_finish(writer);
    section_reader_free(reader);
  }
  if (input)
    input_close(input);
  return reader;
}

// Sets the checksum that follows `count` bytes at `*at`, and moves past it.
static bool seal(uint8_t *data, size_t size, size_t *at, size_t count, uint32_t *checksum) {
  if (*at + count + sizeof *checksum > size)
    return false;
  *checksum = libdeflate_crc32(*checksum, data + *at, count);
  memcpy(data + *at + count, checksum, sizeof *checksum);
  *at += count + sizeof *checksum;
  return true;
}

static void seal_all(uint8_t *data, size_t size) {
  uint32_t checksum = 0;
  size_t at = 0;
  SectionHeader header;
  for (size_t count = QUERN_SIGNATURE.size + sizeof(uint32_t);
       seal(data, size, &at, count, &checksum) && seal(data, size, &at, sizeof header, &checksum);
       count = (size_t)header.name_size + header.stored_size)
    memcpy(&header, data + at - sizeof checksum - sizeof header, sizeof header);
}

size_t mutate_quern(uint8_t *data, size_t size, size_t room, unsigned seed) {
  enum { BYTES, SEALED_BYTES, SECTIONS, WAYS = 8 };
  size_t way = below(&seed, WAYS), new_size = 0;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of((Str){(char *)data, size});
  char *rewritten;
  FILE *stream = open_memstream(&rewritten, &new_size);
  bool is_rewritten = (way > SECTIONS && rewrite_rows(&seed, file.path, stream)) ||
                      (way >= SECTIONS && rewrite_sections(&seed, file.path, stream));
  fclose(stream);
  if (is_rewritten && new_size <= room) {
    memcpy(data, rewritten, new_size);
  } else {
    new_size = LLVMFuzzerMutate(data, size, room);
    if (way != BYTES)
      seal_all(data, new_size);
  }
  free(rewritten);
  return new_size;
}
