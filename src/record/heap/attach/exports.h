// What a running program's files offer to the dynamic linker.
#pragma once
#include "record/code_files.h"

// The address in the process of a function that the mapping holds and exports, or else 0.
uint64_t exports_find(const Mapping *mapping, const char *name);

// The address of any `syscall` instruction in the mapping, or else 0.
uint64_t exports_find_system_call(const Mapping *mapping);
