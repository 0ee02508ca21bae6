#include "formats/callgrind/notes.h"

#include "base/utf8.h"
#include "model/schema.h"

#include <inttypes.h>

void notes_write_text(Str text, FILE *stream) {
  putc_unlocked('\t', stream);
  while (text.size) {
    const char *at = text.data;
    uint32_t character = utf8_next(&text);
    bool is_last_space = character == ' ' && !text.size; // Editors strip these.
    bool is_escaped = utf8_is_control(character) || character == '\\' || is_last_space;
    for (; at < text.data; at++)
      if (is_escaped)
        fprintf(stream, "\\x%02x", (unsigned char)*at);
      else
        putc_unlocked(*at, stream);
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
