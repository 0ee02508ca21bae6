// Names the stubs of an x86 linkage table after the functions that they jump to.
#pragma once
#include "base/map.h"
#include "symbols/binary.h"

// Set `binary` and zero the rest.
typedef struct {
  Binary *binary;
  bool has_slots;
  Map by_slot; // Of the global offset table.
  VEC(const char *) symbols;
} StubNames;

// Returns the target's symbol and sets `start`, or returns null for code that all stubs share.
const char *stub_names_find(StubNames *names, uint64_t address, uint64_t *start);

void stub_names_free(StubNames *names);
