#include "symbols/symbol_table.h"

#include "base/memory.h"
#include "symbols/by_address.h"
#include "symbols/symbol_sections.h"

#include <glib.h>
#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000 };

static GElf_Sym entry_at(Str entries, size_t index, bool is_64_bit) {
  if (is_64_bit) {
    GElf_Sym entry;
    memcpy(&entry, entries.data + index * sizeof entry, sizeof entry);
    return entry;
  }
  Elf32_Sym entry;
  memcpy(&entry, entries.data + index * sizeof entry, sizeof entry);
  return (GElf_Sym){entry.st_name,  entry.st_info,  entry.st_other,
                    entry.st_shndx, entry.st_value, entry.st_size};
}

// Linkers also define untyped symbols for section ends and for offsets in debug data.
static bool is_label(const ElfFile *file, const GElf_Sym *entry, const char *name) {
  GElf_Shdr section;
  if (name[0] == '.' || name[0] == '$')
    return false;
  if (!file->has_sections || entry->st_shndx == SHN_XINDEX)
    return true;
  return gelf_getshdr(elf_getscn(file->elf, entry->st_shndx), &section) &&
         (section.sh_flags & SHF_EXECINSTR) && entry->st_value - section.sh_addr < section.sh_size;
}

static uint32_t flags_of(const GElf_Sym *entry, Str versions, size_t index) {
  GElf_Versym version = 0;
  if (index < versions.size / sizeof version)
    memcpy(&version, versions.data + index * sizeof version, sizeof version);
  return (GELF_ST_TYPE(entry->st_info) != STT_NOTYPE ? SYMBOL_IS_TYPED : 0) |
         (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC ? SYMBOL_IS_RESOLVER : 0) |
         (GELF_ST_BIND(entry->st_info) == STB_LOCAL ? SYMBOL_IS_LOCAL : 0) |
         (GELF_ST_BIND(entry->st_info) == STB_WEAK ? SYMBOL_IS_WEAK : 0) |
         (version & VERSION_IS_HIDDEN ? SYMBOL_IS_OLD_VERSION : 0);
}

typedef bool Filter(const ElfFile *binary, const ElfFile *file, const GElf_Sym *entry,
                    const char *name);

static bool is_code(const ElfFile *binary, const ElfFile *file, const GElf_Sym *entry,
                    const char *name) {
  unsigned type = GELF_ST_TYPE(entry->st_info);
  return elf_file_area(binary, entry->st_value) &&
         (type == STT_FUNC || type == STT_GNU_IFUNC ||
          (type == STT_NOTYPE && is_label(file, entry, name)));
}

static bool is_variable(const ElfFile *binary, const ElfFile *file, const GElf_Sym *entry,
                        const char *name) {
  (void)binary, (void)file, (void)name;
  return GELF_ST_TYPE(entry->st_info) == STT_OBJECT && entry->st_size && entry->st_value &&
         entry->st_shndx != SHN_ABS;
}

static void add_symbols(Symbols *symbols, const ElfFile *binary, const ElfFile *file,
                        uint32_t table_type, Filter *is_wanted) {
  SymbolSection table = symbol_section_find(file, table_type);
  bool is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
  size_t count = table.entries.size / (is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  VEC_RESERVE(symbols, symbols->count + count);
  uint32_t unit = SYMBOL_NO_UNIT;
  uint32_t unit_count = 0;
  for (size_t i = 0; i < count; i++) {
    GElf_Sym entry = entry_at(table.entries, i, is_64_bit);
    if (entry.st_name >= table.names.size)
      continue;
    const char *name = table.names.data + entry.st_name;
    unsigned type = GELF_ST_TYPE(entry.st_info);
    // GNU ld lists the hidden symbols of all files under a file with no name.
    if (type == STT_FILE)
      unit = *name ? ++unit_count : SYMBOL_NO_UNIT;
    if (entry.st_shndx == SHN_UNDEF || !entry.st_name || !is_wanted(binary, file, &entry, name))
      continue;
    uint32_t flags = flags_of(&entry, table.versions, i);
    VEC_PUSH(symbols, (Symbol){
                          .address = entry.st_value,
                          .name = name,
                          .size = (uint32_t)MIN(entry.st_size, UINT32_MAX),
                          .unit = flags & SYMBOL_IS_LOCAL ? unit : SYMBOL_NO_UNIT,
                          .flags = flags | (table_type == SHT_DYNSYM ? SYMBOL_IS_EXPORTED : 0),
                      });
  }
}

bool symbol_table_is_stripped(const ElfFile *file) {
  return !symbol_section_find(file, SHT_SYMTAB).entries.size;
}

static Symbols read_symbols(const ElfFile *binary, const ElfFile *debug, Filter *is_wanted) {
  Symbols symbols = {0};
  add_symbols(&symbols, binary, binary, SHT_DYNSYM, is_wanted);
  add_symbols(&symbols, binary, debug && !symbol_table_is_stripped(debug) ? debug : binary,
              SHT_SYMTAB, is_wanted);
  SORT_BY_ADDRESS(&symbols);
  return symbols;
}

Symbols symbol_table_read(const ElfFile *binary, const ElfFile *debug) {
  return read_symbols(binary, debug, is_code);
}

Symbols symbol_table_read_variables(const ElfFile *binary, const ElfFile *debug) {
  AUTO_VEC Symbols all = read_symbols(binary, debug, is_variable);
  Symbols variables = {0};
  uint64_t end = 0;
  VEC_EACH (symbol, &all)
    if (symbol->address >= end) {
      const Symbol *best = symbol_table_best(&all, symbol->address);
      VEC_PUSH(&variables, *best);
      end = best->address + best->size;
    }
  return variables;
}

enum { DEMERIT_COUNT = 8 };

// In order of weight. Exported names come first, so that installing debug symbols
// renames nothing.
static void list_demerits(const Symbol *symbol, size_t demerits[DEMERIT_COUNT]) {
  const size_t list[DEMERIT_COUNT] = {
      !(symbol->flags & SYMBOL_IS_TYPED),
      !(symbol->flags & SYMBOL_IS_EXPORTED),
      (symbol->flags & SYMBOL_IS_OLD_VERSION) != 0,
      g_str_has_prefix(symbol->name, "__GI_"), // glibc's internal aliases.
      strspn(symbol->name, "_"),
      (symbol->flags & SYMBOL_IS_LOCAL) != 0,
      (symbol->flags & SYMBOL_IS_WEAK) != 0,
      strcspn(symbol->name, "@"),
  };
  memcpy(demerits, list, sizeof list);
}

static bool is_better_known(const Symbol *a, const Symbol *b) {
  size_t of_a[DEMERIT_COUNT], of_b[DEMERIT_COUNT];
  list_demerits(a, of_a);
  list_demerits(b, of_b);
  for (size_t i = 0; i < DEMERIT_COUNT; i++)
    if (of_a[i] != of_b[i])
      return of_a[i] < of_b[i];
  return strcmp(a->name, b->name) < 0;
}

const Symbol *symbol_table_best(const Symbols *symbols, uint64_t address) {
  const Symbol *best = NULL;
  for (size_t i = FIND_BY_ADDRESS(symbols, address);
       i < symbols->count && symbols->items[i].address == address; i++)
    if (!best || is_better_known(&symbols->items[i], best))
      best = &symbols->items[i];
  return best;
}
