// Gives an object's rows their files, lines and inlined calls, in one pass over
// the units that hold any of their addresses.
#pragma once
#include "symbols/dwarf_file.h"
#include "symbols/object_rows.h"

// Also names the functions that have no name yet, if it can. Returns whether any
// address has a line.
bool dwarf_sweep(const DwarfFile *file, const ElfFile *binary, const ObjectRows *rows);
