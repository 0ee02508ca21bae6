#include "symbols/dwarf_inlined.h"

#include "symbols/dwarf_functions.h"
#include "symbols/dwarf_walk.h"

#include <dwarf.h>

static void visit_unit(DwarfUnits *units, Dwarf_Die *unit, NameVisitor *visit, void *context) {
  AUTO_ARENA Arena arena = {0};
  DwarfWalk walk = {0};
  dwarf_walk_enter(&walk, unit, 0);
  for (WalkStep step; dwarf_walk_next(&walk, &step);) {
    if (dwarf_tag(&step.entry) == DW_TAG_subprogram && dwarf_hasattr(&step.entry, DW_AT_inline))
      visit(context, dwarf_function_names(units, &step.entry, &arena), NULL, 0);
    dwarf_walk_enter(&walk, &step.entry, 0);
  }
  VEC_FREE(&walk.pending);
  dwarf_units_forget(units, unit->cu);
}

void dwarf_inlined_visit(const DwarfFile *file, NameVisitor *visit, void *context) {
  DwarfUnits units = {.file = file};
  Dwarf_Die unit, split;
  uint8_t type;
  while (dwarf_get_units(file->dwarf, units.current, &units.current, NULL, &type, &unit, &split) ==
         0) {
    Dwarf_Die *entry = type == DW_UT_skeleton ? &split : &unit;
    if (entry->addr)
      visit_unit(&units, entry, visit, context);
  }
  dwarf_units_free(&units);
}
