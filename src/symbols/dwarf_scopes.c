#include "symbols/dwarf_scopes.h"

#include "symbols/by_address.h"
#include "symbols/dwarf_walk.h"

#include <dwarf.h>

bool dwarf_unit_is_c(Dwarf_Die *unit) {
  int language = dwarf_srclang(unit);
  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
         language == DW_LANG_C11;
}

static bool is_scope(int tag, bool is_c) {
  switch (tag) {
  case DW_TAG_subprogram:
  case DW_TAG_namespace:
  case DW_TAG_module:
    return true;
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
  case DW_TAG_enumeration_type: // Rust's have methods.
  case DW_TAG_interface_type:
    return !is_c;
  default:
    return false;
  }
}

Scopes dwarf_scopes_read(Dwarf_Die *unit) {
  Scopes scopes = {0};
  bool is_c = dwarf_unit_is_c(unit);
  DwarfWalk walk = {0};
  dwarf_walk_enter(&walk, unit, SCOPE_NONE);
  for (WalkStep step; dwarf_walk_next(&walk, &step);) {
    Dwarf_Die *entry = &step.entry;
    int tag = dwarf_tag(entry);
    if (tag == DW_TAG_lexical_block)
      dwarf_walk_enter(&walk, entry, step.context);
    if (!is_scope(tag, is_c))
      continue;
    bool is_function = tag == DW_TAG_subprogram;
    bool has_code =
        is_function && (dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges));
    size_t index = VEC_PUSH(&scopes, (Scope){(uintptr_t)entry->addr, step.context, has_code});
    if (!is_function || has_code || !dwarf_hasattr(entry, DW_AT_declaration))
      dwarf_walk_enter(&walk, entry, (uint32_t)index);
  }
  VEC_FREE(&walk.pending);
  return scopes;
}

bool dwarf_scope_entry(const Scope *scope, Dwarf_CU *unit, Dwarf_Die *entry) {
  return dwarf_die_addr_die(dwarf_cu_getdwarf(unit), (void *)(uintptr_t)scope->position, entry);
}

bool dwarf_scopes_parent(const Scopes *scopes, const Dwarf_Die *entry, Dwarf_Die *parent) {
  uint64_t position = (uintptr_t)entry->addr;
  size_t index = FIND_BY_ADDRESS(scopes, position);
  if (index == scopes->count || scopes->items[index].position != position)
    return false;
  uint32_t holder = scopes->items[index].parent;
  return holder != SCOPE_NONE && dwarf_scope_entry(&scopes->items[holder], entry->cu, parent);
}
