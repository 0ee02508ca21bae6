#include "formats/callgrind/notes.h"

#include "model/schema.h"

#include <glib.h>
#include <inttypes.h>

void notes_write_text(Str text, FILE *stream) {
  putc_unlocked('\t', stream);
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    bool is_last_space = c == ' ' && i + 1 == text.size; // Editors strip these.
    if (g_ascii_iscntrl(c) || c == '\\' || is_last_space)
      fprintf(stream, "\\x%02x", (unsigned char)c);
    else
      putc_unlocked(c, stream);
  }
}

static void write_row(const Profile *profile, const Table *table, size_t id, FILE *stream) {
  const char *row = table_rows(table, profile).first + id * table->row_size;
  fprintf(stream, NOTE_MARK "%s %zu", table->name, id);
  for (size_t i = 0; i < table->column_count; i++) {
    uint64_t value = column_get(&table->columns[i], row);
    if (table->columns[i].kind == COLUMN_STRING)
      notes_write_text(profile_string(profile, (StringId)value), stream);
    else
      fprintf(stream, "\t%" PRIu64, value);
  }
  putc_unlocked('\n', stream);
}

void notes_write_tables(const Profile *profile, FILE *stream) {
  fprintf(stream, NOTE_MARK "notes %d\n", NOTES_VERSION);
  for (const Table *table = TABLES; table <= &TABLES[LAST_NOTED_TABLE]; table++)
    for (size_t id = table->has_unknown_row; id < table_rows(table, profile).count; id++)
      write_row(profile, table, id, stream);
}
