// A stripped libc keeps the symbol of `strlen`, an IFUNC, but not those of the versions that it
// picks from. They are the functions whose addresses its code takes.
#pragma once
#include "symbols/object_rows.h"
#include "symbols/symbol_table.h"

// Gives each such function that is still nameless the name of its IFUNC.
void ifunc_names_assign(const ObjectRows *rows, const ElfFile *file, const Symbols *symbols);
