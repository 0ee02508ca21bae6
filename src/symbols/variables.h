// Names the variable at an address, down to the member or the element: "queues[2].lock".
#pragma once
#include "symbols/binary.h"

typedef struct {
  Binary *binary;   // Null if the address is in no file.
  uint64_t address; // As in the file.
} FileAddress;

typedef struct {
  FileAddress place;
  uint32_t size; // Of the thing that is meant. A variable no larger is that thing.
  Str name;      // The answer; empty if no variable is there.
} VariableQuery;

// Each binary's symbols and debug data are read once for all its queries. Unions, and members with
// reserved names, are the insides of a library's type, and are left out.
void variables_name(VariableQuery *queries, size_t count, Arena *arena);
