#include "symbols/symbol_sections.h"

#include "symbols/cursor.h"

#include <glib.h>

static SymbolSection find_by_section(const ElfFile *file, uint32_t type) {
  SymbolSection found = {0};
  GElf_Shdr header, names;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    if (!gelf_getshdr(section, &header))
      continue;
    if (header.sh_type == type && gelf_getshdr(elf_getscn(file->elf, header.sh_link), &names)) {
      found.entries = elf_file_section_bytes(file, &header);
      found.names = elf_file_section_bytes(file, &names);
    } else if (header.sh_type == SHT_GNU_versym && type == SHT_DYNSYM) {
      found.versions = elf_file_section_bytes(file, &header);
    }
  }
  return found;
}

static Cursor cursor_at(const ElfFile *file, uint64_t address) {
  Str bytes = address ? elf_file_bytes(file, address) : (Str){0};
  return cursor_over(bytes.data, bytes.size);
}

static uint64_t dynamic_value(const ElfFile *file, uint64_t wanted_tag) {
  const GElf_Phdr *segment = elf_file_segment(file, PT_DYNAMIC);
  Cursor cursor = cursor_at(file, segment ? segment->p_vaddr : 0);
  for (uint64_t tag; (tag = cursor_unsigned(&cursor, elf_file_word_size(file))) != DT_NULL;) {
    uint64_t value = cursor_unsigned(&cursor, elf_file_word_size(file));
    if (tag == wanted_tag)
      return value;
  }
  return 0;
}

static uint64_t read_word32(Cursor *cursor) {
  return cursor_unsigned(cursor, sizeof(uint32_t));
}

// Only the hash tables tell how many dynamic symbols there are.
static uint64_t count_dynamic_symbols(const ElfFile *file) {
  Cursor table = cursor_at(file, dynamic_value(file, DT_HASH));
  if (read_word32(&table)) // The number of buckets; that of symbols follows.
    return read_word32(&table);

  table = cursor_at(file, dynamic_value(file, DT_GNU_HASH));
  uint64_t bucket_count = read_word32(&table);
  uint64_t first_hashed = read_word32(&table);
  uint64_t filter_words = read_word32(&table);
  cursor_take(&table, sizeof(uint32_t) + filter_words * elf_file_word_size(file));
  uint64_t last = 0;
  for (uint64_t i = 0; i < bucket_count && !table.failed; i++) {
    uint64_t chain_start = read_word32(&table);
    last = MAX(last, chain_start);
  }
  if (last < first_hashed)
    return first_hashed;
  cursor_take(&table, (last - first_hashed) * sizeof(uint32_t));
  while (!(read_word32(&table) & 1) && !table.failed) // The low bit ends a chain.
    last++;
  return table.failed ? 0 : last + 1;
}

static Str dynamic_table(const ElfFile *file, uint64_t tag, uint64_t size) {
  Cursor cursor = cursor_at(file, dynamic_value(file, tag));
  return (Str){(const char *)cursor.at, MIN(size, cursor_left(&cursor))};
}

static SymbolSection find_by_segment(const ElfFile *file) {
  uint64_t count = count_dynamic_symbols(file);
  size_t entry_size = gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
  return (SymbolSection){
      .entries = dynamic_table(file, DT_SYMTAB, count * entry_size),
      .names = dynamic_table(file, DT_STRTAB, dynamic_value(file, DT_STRSZ)),
      .versions = dynamic_table(file, DT_VERSYM, count * sizeof(GElf_Versym)),
  };
}

SymbolSection symbol_section_find(const ElfFile *file, uint32_t type) {
  SymbolSection found = find_by_section(file, type);
  if (!found.entries.size && type == SHT_DYNSYM)
    found = find_by_segment(file);
  bool has_names = found.names.size && !found.names.data[found.names.size - 1];
  return has_names ? found : (SymbolSection){0};
}
