#include "symbols/line_table.h"

#include <dwarf.h>
#include <glib.h>

enum { OLDEST_VERSION = 2, VERSION_WITH_BUNDLES = 4, VERSION_WITH_FORMS = 5 };

typedef struct {
  const DwarfFile *file;
  Cursor cursor;
  size_t offset_size;
} Header;

typedef struct {
  uint64_t number;
  const char *text;
  const uint8_t *md5;
} Field;

static const char *read_indirect_string(Header *header, Str section) {
  Cursor strings = cursor_over(section.data, section.size);
  cursor_take(&strings, cursor_unsigned(&header->cursor, header->offset_size));
  const char *text = cursor_string(&strings);
  return strings.failed ? NULL : text;
}

static Field read_field(Header *header, uint64_t form) {
  Cursor *cursor = &header->cursor;
  const DwarfFile *shared = header->file->shared;
  switch (form) {
  case DW_FORM_string:
    return (Field){.text = cursor_string(cursor)};
  case DW_FORM_line_strp:
    return (Field){.text = read_indirect_string(header, header->file->line_strings)};
  case DW_FORM_strp:
    return (Field){.text = read_indirect_string(header, header->file->strings)};
  case DW_FORM_strp_sup:
  case DW_FORM_GNU_strp_alt:
    return (Field){.text = read_indirect_string(header, shared ? shared->strings : (Str){0})};
  case DW_FORM_udata:
    return (Field){.number = cursor_uleb(cursor)};
  case DW_FORM_data1:
    return (Field){.number = cursor_byte(cursor)};
  case DW_FORM_data2:
    return (Field){.number = cursor_unsigned(cursor, sizeof(uint16_t))};
  case DW_FORM_data4:
    return (Field){.number = cursor_unsigned(cursor, sizeof(uint32_t))};
  case DW_FORM_data8:
    return (Field){.number = cursor_unsigned(cursor, sizeof(uint64_t))};
  case DW_FORM_data16:
    return (Field){.md5 = cursor_take(cursor, MD5_SIZE).at};
  case DW_FORM_block:
    cursor_take(cursor, cursor_uleb(cursor));
    return (Field){0};
  default:
    cursor_fail(cursor);
    return (Field){0};
  }
}

static LineFile read_entry(Header *header, Cursor format, size_t field_count) {
  LineFile entry = {0};
  for (size_t i = 0; i < field_count; i++) {
    uint64_t content = cursor_uleb(&format);
    Field field = read_field(header, cursor_uleb(&format));
    if (content == DW_LNCT_path)
      entry.name = field.text;
    else if (content == DW_LNCT_directory_index)
      entry.folder = field.number;
    else if (content == DW_LNCT_MD5)
      entry.md5 = field.md5;
  }
  return entry;
}

// Since version 5, a list starts with the content and form of its entries' fields.
static void read_described_list(Header *header, LineTable *table, bool of_folders) {
  Cursor *cursor = &header->cursor;
  size_t field_count = cursor_byte(cursor);
  Cursor format = *cursor;
  for (size_t i = 0; i < 2 * field_count; i++)
    cursor_uleb(cursor);
  for (uint64_t left = cursor_uleb(cursor); left && field_count; left--) {
    LineFile entry = read_entry(header, format, field_count);
    if (cursor->failed)
      return;
    if (of_folders)
      VEC_PUSH(&table->folders, entry.name ? entry.name : "");
    else
      VEC_PUSH(&table->files, entry);
  }
}

static void read_plain_lists(Cursor *cursor, LineTable *table, const char *compile_folder) {
  VEC_PUSH(&table->folders, compile_folder);
  for (const char *name; *(name = cursor_string(cursor));)
    VEC_PUSH(&table->folders, name);
  VEC_PUSH(&table->files, (LineFile){0});
  for (const char *name; *(name = cursor_string(cursor));) {
    uint64_t folder = cursor_uleb(cursor);
    cursor_uleb(cursor); // The time.
    cursor_uleb(cursor); // The size.
    VEC_PUSH(&table->files, (LineFile){.name = name, .folder = folder});
  }
}

static void read_parameters(Cursor *cursor, LineTable *table) {
  table->instruction_size = cursor_byte(cursor);
  if (table->version >= VERSION_WITH_BUNDLES)
    cursor_byte(cursor); // Operations in a bundle, for VLIW processors.
  cursor_byte(cursor);   // Whether rows start as statements.
  table->line_base =
      (int8_t)cursor_byte(cursor); // NOLINT(bugprone-signed-char-misuse,cert-str34-c): a number
  table->line_range = cursor_byte(cursor);
  table->opcode_base = cursor_byte(cursor);
  table->operand_counts = cursor_take(cursor, table->opcode_base - UINT64_C(1)).at;
}

bool line_table_read(LineTable *table, const DwarfFile *file, uint64_t offset,
                     const char *compile_folder) {
  *table = (LineTable){0};
  Header header = {.file = file, .offset_size = sizeof(uint32_t)};
  Cursor section = cursor_over(file->lines.data, file->lines.size);
  cursor_take(&section, offset);
  uint64_t size = cursor_unsigned(&section, header.offset_size);
  if (size == DWARF3_LENGTH_64_BIT) {
    header.offset_size = sizeof(uint64_t);
    size = cursor_unsigned(&section, header.offset_size);
  }
  Cursor unit = cursor_take(&section, size);
  table->version = (unsigned)cursor_unsigned(&unit, sizeof(uint16_t));
  if (table->version < OLDEST_VERSION || table->version > VERSION_WITH_FORMS)
    return false;
  if (table->version >= VERSION_WITH_FORMS)
    cursor_take(&unit, 2); // The sizes of addresses and segment selectors.
  header.cursor = cursor_take(&unit, cursor_unsigned(&unit, header.offset_size));
  read_parameters(&header.cursor, table);
  if (table->version >= VERSION_WITH_FORMS) {
    read_described_list(&header, table, true);
    read_described_list(&header, table, false);
  } else {
    read_plain_lists(&header.cursor, table, compile_folder);
  }
  if (header.cursor.failed || !table->line_range)
    return false;
  // An assembler may give the first folder relative to the unit's.
  if (table->folders.count && !g_path_is_absolute(table->folders.items[0]) &&
      g_path_is_absolute(compile_folder))
    table->folders.items[0] = compile_folder;
  table->program = unit;
  return true;
}

void line_table_free(LineTable *table) {
  VEC_FREE(&table->folders);
  VEC_FREE(&table->files);
}

char *line_table_path(const LineTable *table, const LineFile *file) {
  if (g_path_is_absolute(file->name) || file->folder >= table->folders.count)
    return g_strdup(file->name);
  const char *folder = table->folders.items[file->folder];
  const char *compile_folder = table->folders.items[0];
  bool is_whole = g_path_is_absolute(folder) || !strcmp(folder, compile_folder);
  return g_build_filename(is_whole ? "" : compile_folder, folder, file->name, NULL);
}
