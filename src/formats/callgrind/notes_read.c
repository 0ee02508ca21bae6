#include "formats/callgrind/notes.h"

#include "formats/callgrind/reader.h"
#include "model/schema.h"

#include <glib.h>
#include <string.h>

void notes_free(Notes *notes) {
  VEC_FREE(&notes->classes);
  VEC_FREE(&notes->shares);
  VEC_FREE(&notes->share_costs);
}

// Notes speak of one export. What follows it in the same file is read without them.
void notes_stop(Reader *reader) {
  notes_free(&reader->notes);
  reader->notes = (Notes){0};
  reader->names.ids_are_rows = false;
  reader->profile->flags &= ~(uint32_t)PROFILE_HAS_EXACT_INCLUSIVE;
}

static bool read_id(Cursor *at, size_t limit, uint32_t *id, Error *error) {
  scan_blanks(at);
  Cursor start = *at;
  uint64_t number;
  if (!scan_number(at, &number) || number >= limit)
    return scan_fail(start, "an id that an earlier note declares", error);
  *id = (uint32_t)number;
  return true;
}

static bool read_text(Profile *profile, Cursor *at, StringId *id, Error *error) {
  AUTO_VEC VEC(char) text = {0};
  Cursor end = *at + strcspn(*at, "\t");
  while (end > *at && end[-1] == ' ') // A last space that belongs to the text is escaped.
    end--;
  while (*at < end) {
    Cursor escape = *at;
    char c = *(*at)++;
    if (c == '\\') {
      if (escape[1] != 'x' || !g_ascii_isxdigit(escape[2]) || !g_ascii_isxdigit(escape[3]))
        return scan_fail(escape, "an escape such as \\x0a", error);
      c = (char)(g_ascii_xdigit_value(escape[2]) << 4 | g_ascii_xdigit_value(escape[3]));
      *at = escape + sizeof "\\x00" - 1;
    }
    VEC_PUSH(&text, c);
  }
  *at += strspn(*at, " ");
  *id = profile_intern(profile, (Str){text.items, text.count});
  return true;
}

static bool read_cell(Profile *profile, const Column *column, Cursor *at, char *row, Error *error) {
  if (column->kind == COLUMN_STRING)
    return read_text(profile, at, (StringId *)(row + column->offset), error);
  Cursor start = *at;
  uint64_t number;
  return (scan_number(at, &number) && column_set(column, row, number)) ||
         scan_fail(start, "a number", error);
}

// Columns that a later release adds are ignored, and those that an earlier one lacks stay zero.
static bool read_row(Reader *reader, const Table *table, Cursor at, Error *error) {
  Profile *profile = reader->profile;
  size_t count = table_rows(table, profile).count;
  // The events: line has made the events' rows already.
  bool can_grow = table != &TABLES[TABLE_PROFILE] && table != &TABLES[TABLE_EVENTS];
  uint32_t id = 0;
  if (reader->header.has_body)
    return error_set(error, "a note on %s stands after the first costs", table->name);
  if (!read_id(&at, count + can_grow, &id, error))
    return false;
  // A line that is cut short must not leave a row half filled.
  if (input_line_is_unfinished(reader->input))
    return true;
  if (id == count)
    table_grow(table, profile, count + 1);
  char *row = table_rows(table, profile).first + id * table->row_size;
  for (size_t i = 0; i < table->column_count && scan_char(&at, '\t'); i++)
    if (!read_cell(profile, &table->columns[i], &at, row, error))
      return false;
  return true;
}

static bool read_file(Reader *reader, Cursor at, Error *error) {
  uint32_t id = 0;
  StringId path = STRING_EMPTY;
  if (!read_id(&at, NAME_HAS_NO_ID, &id, error))
    return false;
  scan_char(&at, '\t');
  if (!read_text(reader->profile, &at, &path, error))
    return false;
  names_declare_file(&reader->names, id, path);
  return true;
}

static bool read_classes(Notes *notes, Cursor at, Error *error) {
  notes->classes.count = notes->next_class = 0;
  for (scan_blanks(&at); !is_field_end(*at); at++) {
    int class = g_ascii_xdigit_value(*at);
    if (class < 0)
      return scan_fail(at, "an instruction class", error);
    VEC_PUSH(&notes->classes, (char)(class < INSTRUCTION_CLASS_COUNT ? class : 0));
  }
  return true;
}

// "THREAD COUNT RECURSIVE_COUNT COSTS...", with the costs left in the reader, one a column.
static bool read_share(Reader *reader, Cursor at, CallShare *share, Error *error) {
  size_t width = reader->events.columns.count, count;
  if (!read_id(&at, reader->profile->threads.count, &share->thread, error) ||
      !scan_count(&at, &share->count, error) || !scan_count(&at, &share->recursive_count, error) ||
      !scan_costs(&at, reader->costs, width, &count, error))
    return false;
  while (count < width)
    reader->costs[count++] = 0;
  return true;
}

static bool read_call(Reader *reader, Cursor at, Error *error) {
  CallShare share;
  if (!read_share(reader, at, &share, error))
    return false;
  VEC_PUSH(&reader->notes.shares, share);
  for (size_t i = 0; i < reader->events.columns.count; i++)
    VEC_PUSH(&reader->notes.share_costs, reader->costs[i]);
  return true;
}

static bool read_root(Reader *reader, Cursor at, Error *error) {
  FunctionId callee = FUNCTION_UNKNOWN;
  CallShare share;
  return read_id(&at, reader->profile->functions.count, &callee, error) &&
         read_share(reader, at, &share, error) &&
         body_add_call(reader, LOCATION_UNKNOWN, callee, share, reader->costs,
                       reader->events.columns.count, error);
}

// Notes count only if they open the file's first part, in a version that we know.
static void start(Reader *reader, Cursor at) {
  uint64_t version;
  scan_blanks(&at);
  if (!scan_number(&at, &version) || version != NOTES_VERSION || reader->profile->threads.count ||
      !reader->events.columns.count)
    return;
  reader->notes.are_active = reader->names.ids_are_rows = true;
  VEC_EACH (event, &reader->events.notes)
    event->description = STRING_EMPTY; // The notes have the exact text.
}

bool notes_read_line(Reader *reader, Cursor at, Error *error) {
  Notes *notes = &reader->notes;
  Profile *profile = reader->profile;
  Str kind = scan_word(&at, "");
  if (str_equal(kind, STR("notes")))
    start(reader, at);
  if (!notes->are_active || str_equal(kind, STR("notes")))
    return true;
  if (str_equal(kind, STR("inline")))
    return read_id(&at, profile->inlines.count, &notes->inlined, error);
  if (str_equal(kind, STR("classes")))
    return read_classes(notes, at, error);
  if (str_equal(kind, STR("file")))
    return read_file(reader, at, error);
  if (str_equal(kind, STR("target"))) {
    notes->has_target_inlined = true;
    return read_id(&at, profile->inlines.count, &notes->target_inlined, error);
  }
  for (const Table *table = TABLES; table <= &TABLES[LAST_NOTED_TABLE]; table++)
    if (str_equal(kind, str_from(table->name)))
      return read_row(reader, table, at, error);

  bool is_thread = str_equal(kind, STR("thread")), is_call = str_equal(kind, STR("call"));
  if (!is_thread && !is_call && !str_equal(kind, STR("root")))
    return true; // From a later release.
  if (!reader->header.has_body && !header_start_body(reader, error))
    return false;
  if (is_thread)
    return read_id(&at, profile->threads.count, &reader->header.thread, error);
  return is_call ? read_call(reader, at, error) : read_root(reader, at, error);
}
