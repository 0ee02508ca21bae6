// Lists the functions that the compiler inlined, whether or not their code ran.
#pragma once
#include "symbols/binary.h"
#include "symbols/dwarf_file.h"

// A function may be visited once for each unit that has it.
void dwarf_inlined_visit(const DwarfFile *file, NameVisitor *visit, void *context);
