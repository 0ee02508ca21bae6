#include "symbols/dwarf_units.h"

#include "base/memory.h"

#include <dwarf.h>
#include <glib.h>

static DwarfUnit *find_unit(DwarfUnits *units, Dwarf_CU *handle) {
  uint32_t *index = map_slot(&units->by_handle, (MapKey){.first = (uintptr_t)handle});
  if (*index == MAP_ABSENT) {
    DwarfUnit *unit = memory_new(1, sizeof *unit);
    dwarf_cu_die(handle, &unit->entry, NULL, NULL, NULL, NULL, NULL, NULL);
    *index = (uint32_t)VEC_PUSH(&units->all, unit);
  }
  return units->all.items[*index];
}

static const char *compile_folder(DwarfUnit *unit) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_comp_dir, &attribute));
}

LineTable *dwarf_units_lines(DwarfUnits *units, Dwarf_CU *handle) {
  const DwarfFile *file = units->file;
  if (file->shared && dwarf_cu_getdwarf(handle) == file->shared->dwarf)
    file = file->shared;
  else if (dwarf_cu_getdwarf(handle) != file->dwarf)
    handle = units->current; // A split unit uses its skeleton's table.
  DwarfUnit *unit = find_unit(units, handle);
  if (unit->has_lines)
    return &unit->lines;
  unit->has_lines = true;
  Dwarf_Attribute attribute;
  Dwarf_Word offset;
  if (dwarf_formudata(dwarf_attr(&unit->entry, DW_AT_stmt_list, &attribute), &offset) == 0) {
    const char *folder = compile_folder(unit);
    if (!folder)
      folder = compile_folder(find_unit(units, units->current));
    units->is_damaged |= !line_table_read(&unit->lines, file, offset, folder ? folder : "");
  }
  return &unit->lines;
}

const Scopes *dwarf_units_scopes(DwarfUnits *units, Dwarf_CU *handle) {
  DwarfUnit *unit = find_unit(units, handle);
  if (!unit->has_scopes)
    unit->scopes = dwarf_scopes_read(&unit->entry);
  unit->has_scopes = true;
  return &unit->scopes;
}

StringId dwarf_units_file(DwarfUnits *units, LineTable *table, uint64_t index) {
  if (index >= table->files.count)
    return STRING_EMPTY;
  LineFile *file = &table->files.items[index];
  if (file->name && !file->path) {
    g_autofree char *path = line_table_path(table, file);
    file->path = source_paths_add(&units->paths, path, file->md5);
  }
  return file->path;
}

StringId dwarf_units_file_attribute(DwarfUnits *units, Dwarf_Attribute *attribute) {
  Dwarf_Word index;
  if (!attribute || dwarf_formudata(attribute, &index) != 0)
    return STRING_EMPTY;
  return dwarf_units_file(units, dwarf_units_lines(units, attribute->cu), index);
}

static void empty_unit(DwarfUnit *unit) {
  line_table_free(&unit->lines);
  VEC_FREE(&unit->scopes);
  *unit = (DwarfUnit){.entry = unit->entry};
}

void dwarf_units_forget(DwarfUnits *units, Dwarf_CU *handle) {
  empty_unit(find_unit(units, handle));
}

void dwarf_units_free(DwarfUnits *units) {
  VEC_EACH (unit, &units->all) {
    empty_unit(*unit);
    free(*unit);
  }
  VEC_FREE(&units->all);
  map_free(&units->by_handle);
}
