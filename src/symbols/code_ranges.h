// Divides a binary's code among its functions. Where sources disagree, stub
// sections come first, then symbols with a size, unwind entries, and other symbols.
#pragma once
#include "symbols/binary.h"
#include "symbols/symbol_table.h"

typedef VEC(CodeRange) CodeRanges; // Sorted and disjoint.

CodeRanges code_ranges_build(const ElfFile *file, const Symbols *symbols);

// Returns null for code that has no owner.
const CodeRange *code_ranges_find(const CodeRanges *ranges, uint64_t address);

// The same, but such code is a range of its own, from the end of the one before.
CodeRange code_ranges_around(const CodeRanges *ranges, const ElfFile *file, uint64_t address);
