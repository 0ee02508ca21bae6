#include "formats/pprof/tables.h"

#include <inttypes.h>

enum { RELEASE_STEP = 4 << 20 };

static void table_free(PprofTable *table) {
  VEC_FREE(&table->messages);
  map_free(&table->by_id);
}

void pprof_tables_free(PprofTables *tables) {
  table_free(&tables->mappings);
  table_free(&tables->locations);
  table_free(&tables->functions);
  VEC_FREE(&tables->strings);
  VEC_FREE(&tables->sample_types);
  VEC_FREE(&tables->comments);
}

bool pprof_fail(PprofTables *tables, const char *at, const char *format, ...) {
  if (tables->has_failed)
    return false;
  tables->has_failed = true;
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  Str cause = str_format_list(&arena, format, arguments);
  va_end(arguments);
  return input_fail_at(tables->input, (uint64_t)(at - tables->bytes.data), tables->error, "%s",
                       cause.data);
}

void pprof_release(const PprofTables *tables, const char **start, const char *end) {
  if (end - *start < RELEASE_STEP)
    return;
  input_release(tables->input, (Str){*start, (size_t)(end - *start)});
  *start = end;
}

static const char *name_of(const PprofTables *tables, const PprofTable *table) {
  return table == &tables->mappings    ? "mapping"
         : table == &tables->locations ? "location"
                                       : "function";
}

static bool add_row(PprofTables *tables, PprofTable *table, Str message) {
  uint64_t numbers[PPROF_ID + 1];
  wire_numbers(message, numbers, PPROF_ID + 1);
  if (!numbers[PPROF_ID]) // Nothing can refer to it.
    return true;
  uint32_t *row = map_slot(&table->by_id, (MapKey){numbers[PPROF_ID], 0});
  if (*row != MAP_ABSENT)
    return pprof_fail(tables, message.data,
                      "a second %s has the id %" PRIu64
                      "; if profiles were joined into this file, give them as separate files",
                      name_of(tables, table), numbers[PPROF_ID]);
  *row = (uint32_t)VEC_PUSH(&table->messages, message);
  return true;
}

static bool add_string(PprofTables *tables, Str text) {
  if (text.size > INPUT_LINE_LIMIT)
    return pprof_fail(tables, text.data, "a name is longer than the limit of 16 MiB");
  if (text.size && !tables->strings.count)
    return pprof_fail(tables, text.data, "the first string is not empty");
  VEC_PUSH(&tables->strings, text);
  return true;
}

static bool add_field(PprofTables *tables, Field field) {
  switch (field.number) {
  case PPROF_SAMPLE_TYPE:
    return VEC_PUSH(&tables->sample_types, field.bytes) < PROFILE_EVENT_LIMIT ||
           pprof_fail(tables, field.bytes.data, "there are more events than the limit of 1,024");
  case PPROF_MAPPING:
    return add_row(tables, &tables->mappings, field.bytes);
  case PPROF_LOCATION:
    return add_row(tables, &tables->locations, field.bytes);
  case PPROF_FUNCTION:
    return add_row(tables, &tables->functions, field.bytes);
  case PPROF_STRING:
    return add_string(tables, field.bytes);
  case PPROF_PERIOD_TYPE:
    tables->period_type = field.bytes;
    return true;
  case PPROF_COMMENT:
    for (uint64_t index; wire_next_varint(&field.bytes, &index) == WIRE_OK;)
      if (index)
        VEC_PUSH(&tables->comments, index);
    return true;
  default:
    if (field.number < PPROF_FIELDS)
      tables->numbers[field.number] = field.value;
    return true;
  }
}

bool pprof_tables_read(PprofTables *tables) {
  if (!input_whole(tables->input, &tables->bytes, tables->error))
    return false;
  const char *resident = tables->bytes.data;
  Str rest = tables->bytes;
  WireStatus status;
  for (Field field; (status = wire_next_field(&rest, &field)) == WIRE_OK;) {
    Fault fault = pprof_check_field(&field);
    if (fault.at)
      return pprof_fail(tables, fault.at, "%s has a malformed field", fault.part);
    if (!add_field(tables, field))
      return false;
    tables->last_field = field.number;
    pprof_release(tables, &resident, rest.data);
  }
  tables->is_cut_short =
      status == WIRE_CUT || !tables->strings.count || input_is_cut_short(tables->input);
  return status != WIRE_MALFORMED || pprof_fail(tables, rest.data, "no field begins here");
}

// A file that is cut between two fields is well-formed, and shows it only by what it lacks.
Str pprof_string(PprofTables *tables, uint64_t index, Str user) {
  if (index < tables->strings.count)
    return tables->strings.items[index];
  if (tables->last_field <= PPROF_STRING && index < tables->bytes.size)
    tables->is_cut_short = true;
  if (!tables->is_cut_short)
    pprof_fail(tables, user.data, "there is no string %" PRIu64 ", only %zu", index,
               tables->strings.count);
  return STR("");
}

uint32_t pprof_find(PprofTables *tables, const PprofTable *table, uint64_t id, Str user) {
  uint32_t row = map_get(&table->by_id, (MapKey){id, 0});
  if (row != MAP_ABSENT)
    return row;
  if (tables->last_field < PPROF_STRING)
    tables->is_cut_short = true;
  if (!tables->is_cut_short)
    pprof_fail(tables, user.data, "there is no %s with the id %" PRIu64, name_of(tables, table),
               id);
  return MAP_ABSENT;
}
