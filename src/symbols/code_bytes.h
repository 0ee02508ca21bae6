// Copies machine code into a profile, so that it disassembles after the binary is gone.
#pragma once
#include "symbols/code_ranges.h"
#include "symbols/object_rows.h"

// Adds every range of each function, and those instructions of its locations that
// lie outside them.
void code_bytes_embed(const ElfFile *file, const CodeRanges *ranges, const ObjectRows *rows);
