// Opens a file's DWARF for libdw. We inflate compressed sections ourselves: libdw
// would inflate all of them, also those we never read, and with the slower zlib.
#pragma once
#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

typedef struct DwarfFile DwarfFile;

struct DwarfFile {
  Dwarf *dwarf;
  Str lines, line_strings, strings; // .debug_line, .debug_line_str and .debug_str.
  DwarfFile *shared;                // What dwz moved out of this file, or null.
  char *missing_shared;             // The name of that file, if it was not found.
  Elf *elf;
  VEC(Str) inflated;
};

bool dwarf_file_is_in(const ElfFile *file);

// How much memory opening it takes for compressed sections.
uint64_t dwarf_file_inflated_size(const ElfFile *file);

DwarfFile *dwarf_file_open(const ElfFile *file, Error *error);
void dwarf_file_close(DwarfFile *file);
