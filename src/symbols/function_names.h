// Names an object's functions.
#pragma once
#include "symbols/code_ranges.h"
#include "symbols/object_rows.h"

// Leaves a function alone if no symbol is at its address or around it.
void function_names_from_symbols(const ObjectRows *rows, const Symbols *symbols,
                                 const CodeRanges *ranges);

// Names the rest like "libfoo.so.1+0x1234". Returns whether there were any.
bool function_names_from_addresses(const ObjectRows *rows);
