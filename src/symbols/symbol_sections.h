// Locates the raw symbol tables of an ELF file, by its sections or, where it has
// none, as the dynamic linker does.
#pragma once
#include "symbols/elf_file.h"

typedef struct {
  Str entries;  // Empty if the table is missing or damaged.
  Str names;    // Ends in NUL.
  Str versions; // A 16-bit index for each entry, in a dynamic table that has them.
} SymbolSection;

// `type` is SHT_SYMTAB or SHT_DYNSYM.
SymbolSection symbol_section_find(const ElfFile *file, uint32_t type);
