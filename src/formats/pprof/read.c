#include "formats/pprof/read.h"

#include "analysis/values.h"
#include "base/decimal.h"
#include "base/str_ends.h"
#include "base/time_units.h"
#include "formats/pprof/frames.h"
#include "formats/pprof/labels.h"
#include "model/validate.h"

#include <glib.h>
#include <inttypes.h>

enum { MS_DECIMALS = 3, MOST_COMMENTS = 100 };

typedef struct {
  PprofTables tables;
  Profile *profile;
  StackRows *rows;
  PprofFrames *frames;
  PprofLabels labels;
  Varints values, locations;
  Arena arena;
} Reader;

// The format has no magic number. Its signs are a table of strings that begins with the empty one,
// and messages of its shapes, which text cannot have since they take control characters.
bool pprof_recognize(Str head) {
  enum { FIELDS_TRIED = 32, SIGNS_WANTED = 2 };
  size_t signs = 0;
  bool has_strings = false;
  for (size_t i = 0; i < FIELDS_TRIED && signs < SIGNS_WANTED; i++) {
    Field field;
    WireStatus status = wire_next_field(&head, &field);
    if (status != WIRE_OK)
      return signs && status != WIRE_MALFORMED;
    Fault fault = pprof_check_field(&field);
    if (fault.at || (field.number == PPROF_STRING && !has_strings && field.bytes.size))
      return false;
    has_strings |= field.number == PPROF_STRING;
    bool is_message = field.number < PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
    signs += field.number == PPROF_STRING ||
             (is_message && field.bytes.size && !fault.has_unknown_fields);
  }
  return signs == SIGNS_WANTED;
}

static void reader_free(Reader *reader) {
  pprof_frames_free(reader->frames);
  pprof_labels_free(&reader->labels);
  pprof_tables_free(&reader->tables);
  stack_rows_free(reader->rows);
  VEC_FREE(&reader->values);
  VEC_FREE(&reader->locations);
  arena_free(&reader->arena);
}

typedef struct {
  Str name, unit;
} ValueType;

static ValueType read_value_type(PprofTables *tables, Str message) {
  uint64_t numbers[VALUE_TYPE_FIELDS];
  wire_numbers(message, numbers, VALUE_TYPE_FIELDS);
  return (ValueType){pprof_string(tables, numbers[VALUE_TYPE_NAME], message),
                     pprof_string(tables, numbers[VALUE_TYPE_UNIT], message)};
}

// Our export of fractions has a unit such as "10^-3 count". Leaves the plain unit.
static uint32_t take_decimals(Str *unit) {
  for (uint32_t decimals = 1; decimals <= EVENT_DECIMALS_LIMIT; decimals++) {
    g_autofree char *mark = g_strdup_printf(PPROF_DECIMALS_MARK, decimals);
    if (str_take_prefix(unit, str_from(mark)))
      return decimals;
  }
  return 0;
}

// A type without a name, or with that of an earlier one, is told by its column: "cpu_2".
static bool add_event(Reader *reader, ValueType type, const char *at) {
  size_t column = reader->profile->events.count;
  uint32_t decimals = take_decimals(&type.unit);
  for (bool needs_column = !type.name.size;; needs_column = true) {
    if (needs_column)
      type.name = str_format(&reader->arena, "%.*s_%zu",
                             STR_ARGS(type.name.size ? type.name : STR("value")), column + 1);
    EventId event;
    Error cause;
    if (!stack_rows_event(reader->rows, type.name, type.unit, &event, &cause))
      return pprof_fail(&reader->tables, at, "%s", cause.message);
    if (event == column) {
      reader->profile->events.items[event].decimals = decimals;
      return true;
    }
  }
}

static bool survey_sample(Reader *reader, Str sample) {
  pprof_labels_survey(&reader->labels, sample);
  return true;
}

// The types may be among what was cut off.
static bool read_values(Reader *reader, Str sample) {
  wire_list(sample, SAMPLE_VALUE, PROFILE_EVENT_LIMIT, &reader->values);
  while (reader->tables.is_cut_short && reader->profile->events.count < reader->values.count)
    if (!add_event(reader, (ValueType){0}, sample.data))
      return false;
  return reader->values.count == reader->profile->events.count ||
         pprof_fail(&reader->tables, sample.data, "a sample has %zu values for %zu sample types",
                    reader->values.count, reader->profile->events.count);
}

static bool read_sample(Reader *reader, Str sample) {
  if (!read_values(reader, sample))
    return false;
  const int64_t *values = (const int64_t *)reader->values.items;
  if (values_are_zero(values, reader->values.count))
    return true;
  wire_list(sample, SAMPLE_LOCATION, STACK_DEPTH_LIMIT, &reader->locations);
  StackPlace place = {0};
  if (!pprof_frames_place(reader->frames, &reader->locations, sample, &place))
    return false;
  uint32_t cost =
      stack_rows_cost(reader->rows, pprof_labels_thread(&reader->labels, sample), place);
  Error cause;
  for (EventId event = 0; event < reader->values.count; event++)
    if (!stack_rows_add(reader->rows, cost, event, values[event], &cause))
      return pprof_fail(&reader->tables, sample.data, "%s", cause.message);
  return true;
}

static bool visit_samples(Reader *reader, bool (*visit)(Reader *, Str)) {
  Str rest = reader->tables.bytes;
  const char *resident = rest.data;
  for (Field field; !reader->tables.has_failed && wire_find(&rest, PPROF_SAMPLE, &field);) {
    visit(reader, field.bytes);
    pprof_release(&reader->tables, &resident, rest.data);
  }
  return !reader->tables.has_failed;
}

static void describe(Reader *reader) {
  PprofTables *tables = &reader->tables;
  Profile *profile = reader->profile;
  g_autoptr(GString) text = g_string_new(NULL);
  int64_t duration_ns = (int64_t)tables->numbers[PPROF_DURATION_NS];
  if (duration_ns > 0)
    g_string_append_printf(text, "Duration: %s s\n",
                           decimal_plain(duration_ns / NS_PER_MS, MS_DECIMALS).text);
  if (tables->numbers[PPROF_PERIOD] && tables->period_type.size)
    g_string_append_printf(text, "Period: %" PRId64 " %.*s\n",
                           (int64_t)tables->numbers[PPROF_PERIOD],
                           STR_ARGS(read_value_type(tables, tables->period_type).unit));
  for (size_t i = 0; i < tables->comments.count && i < MOST_COMMENTS; i++) {
    Str comment = pprof_string(tables, tables->comments.items[i], tables->bytes);
    if (str_take_prefix(&comment, STR(PPROF_WARNING_MARK)))
      profile_warn(profile, "%.*s", STR_ARGS(comment));
    else if (str_take_prefix(&comment, STR(PPROF_COMMAND_MARK)))
      stack_rows_part(reader->rows, 0, comment);
    else if (comment.size && text->len < INPUT_LINE_LIMIT)
      g_string_append_printf(text, "%.*s\n", STR_ARGS(comment));
  }
  PartId part = stack_rows_part(reader->rows, 0, STR(""));
  profile->parts.items[part].description = profile_intern(profile, str_from(g_strchomp(text->str)));
  profile->creator = profile_intern(profile, STR("pprof"));
  profile->recorded_s = value_max(0, (int64_t)tables->numbers[PPROF_TIME_NS] / NS_PER_S);
}

bool pprof_read(Input *input, Profile *profile, Error *error) {
  __attribute__((cleanup(reader_free))) Reader reader = {.tables = {.input = input, .error = error},
                                                         .profile = profile,
                                                         .rows = stack_rows_new(profile)};
  PprofTables *tables = &reader.tables;
  reader.labels = (PprofLabels){.tables = tables, .profile = profile, .rows = reader.rows};
  if (!pprof_tables_read(tables))
    return false;
  VEC_EACH (type, &tables->sample_types)
    if (!add_event(&reader, read_value_type(tables, *type), type->data))
      return false;
  describe(&reader);
  reader.frames = pprof_frames_new(tables, profile, reader.rows);
  if (!visit_samples(&reader, survey_sample) || !visit_samples(&reader, read_sample))
    return false;
  if (!profile->events.count && !add_event(&reader, (ValueType){0}, tables->bytes.data))
    return false;
  if (tables->is_cut_short)
    input_note_cut_short(input);
  pprof_frames_finish(reader.frames);
  stack_rows_finish(reader.rows);
  return true;
}
