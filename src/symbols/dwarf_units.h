// Reads units' line tables and scopes when they are first needed. An entry of one
// unit may be described in another: after LTO, after dwz, or in a .dwo file.
#pragma once
#include "symbols/dwarf_scopes.h"
#include "symbols/line_table.h"
#include "symbols/source_paths.h"

typedef struct {
  Dwarf_Die entry;
  LineTable lines;
  Scopes scopes;
  bool has_lines, has_scopes;
} DwarfUnit;

// Set the first two fields and zero the rest.
typedef struct {
  const DwarfFile *file;
  SourcePaths paths;
  Dwarf_CU *current; // The unit whose code is being read; of a split unit, the skeleton.
  bool is_damaged;
  VEC(DwarfUnit *) all;
  Map by_handle;
} DwarfUnits;

LineTable *dwarf_units_lines(DwarfUnits *units, Dwarf_CU *handle);
const Scopes *dwarf_units_scopes(DwarfUnits *units, Dwarf_CU *handle);

// Both return the empty string for an index or an attribute that names no file.
StringId dwarf_units_file(DwarfUnits *units, LineTable *table, uint64_t index);
StringId dwarf_units_file_attribute(DwarfUnits *units, Dwarf_Attribute *attribute);

// Frees what was read of a unit. It is read again if needed.
void dwarf_units_forget(DwarfUnits *units, Dwarf_CU *handle);

// Leaves `paths` alone.
void dwarf_units_free(DwarfUnits *units);
