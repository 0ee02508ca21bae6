// The symbols that name a binary's code and variables, and the choice among aliases.
#pragma once
#include "symbols/elf_file.h"

typedef enum {
  SYMBOL_IS_TYPED = 1 << 0,    // Declared a function, unlike a bare label.
  SYMBOL_IS_RESOLVER = 1 << 1, // An IFUNC: its code picks the function of that name.
  SYMBOL_IS_LOCAL = 1 << 2,
  SYMBOL_IS_WEAK = 1 << 3,
  SYMBOL_IS_EXPORTED = 1 << 4,
  SYMBOL_IS_OLD_VERSION = 1 << 5,
} SymbolFlag;

enum { SYMBOL_NO_UNIT = 0 };

typedef struct {
  uint64_t address;
  const char *name; // In the mapped file.
  uint32_t size;
  uint32_t unit : 24; // Local symbols of one source file share a number.
  uint32_t flags : 8;
} Symbol;

typedef VEC(Symbol) Symbols; // Sorted by address.

// Reads the tables of `binary`, or the full one of `debug` if that is not null.
Symbols symbol_table_read(const ElfFile *binary, const ElfFile *debug);

// The same for variables, of which none overlaps another.
Symbols symbol_table_read_variables(const ElfFile *binary, const ElfFile *debug);

bool symbol_table_is_stripped(const ElfFile *file);

// Of the symbols at exactly `address`, returns the one that people know, or null.
const Symbol *symbol_table_best(const Symbols *symbols, uint64_t address);
