// The header of a unit's line table, DWARF 2 to 5.
//
// libdw sorts the rows of all sequences into one array, where those of discarded
// code cannot be told from real ones; it also keeps every table and hides the
// checksums. So line tables are the one part of DWARF that we decode ourselves.
#pragma once
#include "base/strings.h"
#include "symbols/cursor.h"
#include "symbols/dwarf_file.h"

enum { MD5_SIZE = 16 };

typedef struct {
  const char *name; // Null for an index that names no file.
  uint64_t folder;
  const uint8_t *md5;
  StringId path; // For the table's user to keep; starts empty.
} LineFile;

typedef struct {
  unsigned version;
  VEC(const char *) folders; // The first is the one that the compiler ran in.
  VEC(LineFile) files;       // Indexed as rows and attributes do.
  uint8_t instruction_size, line_range, opcode_base;
  int line_base;
  const uint8_t *operand_counts; // For each standard opcode, from 1.
  Cursor program;
} LineTable;

// Leaves a damaged table without a program, and returns false.
bool line_table_read(LineTable *table, const DwarfFile *file, uint64_t offset,
                     const char *compile_folder);
void line_table_free(LineTable *table);

// Joins a file's name to its folders. The caller frees the result with g_free.
char *line_table_path(const LineTable *table, const LineFile *file);
