// Joins the parts that compilers move out of a function, "f.cold" or "f.cold.N", to "f".
#pragma once
#include "base/map.h"
#include "symbols/symbol_table.h"

// Maps {address of a cold part} to the index of its function's symbol.
Map cold_parts_find(const Symbols *symbols);
