// What DWARF says of a function: its names, and where it is defined.
#pragma once
#include "symbols/demangle.h"
#include "symbols/dwarf_units.h"

typedef struct {
  StringId file;
  uint32_t line;
} SourcePlace;

// `entry` is a function or an inlined call of one. The names are empty if it has none.
FunctionNames dwarf_function_names(DwarfUnits *units, Dwarf_Die *entry, Arena *arena);
SourcePlace dwarf_function_place(DwarfUnits *units, Dwarf_Die *entry);

// Whether only DWARF has its name as the source does: Fortran's "__mats_MOD_mul" is "mats::mul".
bool dwarf_function_has_encoded_symbol(Dwarf_Die *entry);

// Returns 0 for a null attribute.
uint32_t dwarf_line_attribute(Dwarf_Attribute *attribute);
