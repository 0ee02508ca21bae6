// The namespaces, types and functions of one unit, as a tree with links to parents,
// which DWARF itself lacks.
#pragma once
#include "base/vec.h"

#include <elfutils/libdw.h>

#define SCOPE_NONE UINT32_MAX

typedef struct {
  uint64_t position; // Of the entry in memory.
  uint32_t parent;   // Smaller than the scope's own index, or SCOPE_NONE.
  bool has_code;
} Scope;

typedef VEC(Scope) Scopes; // Sorted by position.

Scopes dwarf_scopes_read(Dwarf_Die *unit);

bool dwarf_scope_entry(const Scope *scope, Dwarf_CU *unit, Dwarf_Die *entry);

// Finds the scope that holds `entry`, itself a scope of the same unit.
bool dwarf_scopes_parent(const Scopes *scopes, const Dwarf_Die *entry, Dwarf_Die *parent);

// Whether functions have only their own name, with no scopes before it.
bool dwarf_unit_is_c(Dwarf_Die *unit);
