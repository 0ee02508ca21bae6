#include "symbols/variables.h"

#include "base/map.h"
#include "symbols/by_address.h"
#include "symbols/dwarf_file.h"
#include "symbols/dwarf_walk.h"

#include <dwarf.h>
#include <glib.h>
#include <inttypes.h>

enum { DEEPEST_TYPE = 32 };

typedef struct {
  Binary *binary;
  BinaryData data;
  bool has_sought_types;
  DwarfFile *dwarf;
  VEC(Dwarf_Die) variables;
  Map by_address;
} Directory;

static bool find_address(Dwarf_Die *variable, uint64_t *address) {
  Dwarf_Attribute location, entry;
  Dwarf_Op *operation;
  size_t count;
  if (!dwarf_attr(variable, DW_AT_location, &location) ||
      dwarf_getlocation(&location, &operation, &count) != 0 || count != 1)
    return false;
  *address = operation->number;
  return operation->atom == DW_OP_addr ||
         (operation->atom == DW_OP_addrx &&
          dwarf_getlocation_attr(&location, operation, &entry) == 0 &&
          dwarf_formaddr(&entry, address) == 0);
}

static void list_variables(Directory *directory, Dwarf_Die *unit) {
  DwarfWalk walk = {0};
  dwarf_walk_enter(&walk, unit, 0);
  for (WalkStep step; dwarf_walk_next(&walk, &step);) {
    int tag = dwarf_tag(&step.entry);
    uint64_t address;
    if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
      dwarf_walk_enter(&walk, &step.entry, 0);
    else if (tag == DW_TAG_variable && find_address(&step.entry, &address))
      *map_slot(&directory->by_address, (MapKey){.first = address}) =
          (uint32_t)VEC_PUSH(&directory->variables, step.entry);
  }
  VEC_FREE(&walk.pending);
}

static void read_types(Directory *directory) {
  directory->has_sought_types = true;
  const ElfFile *file = binary_debug_file(directory->binary);
  Error ignored; // Symbolizing meets it again, and warns.
  if (directory->data.is_system || !dwarf_file_is_in(file) ||
      !(directory->dwarf = dwarf_file_open(file, &ignored)))
    return;
  Dwarf_Die unit, split;
  for (Dwarf_CU *handle = NULL;
       dwarf_get_units(directory->dwarf->dwarf, handle, &handle, NULL, NULL, &unit, &split) == 0;)
    list_variables(directory, split.addr ? &split : &unit);
}

static bool find_type(Dwarf_Die *entry, Dwarf_Die *type, Dwarf_Word *size) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
         dwarf_peel_type(type, type) == 0 && dwarf_aggregate_size(type, size) == 0 && *size;
}

static bool enter_member(Dwarf_Die *type, uint64_t *offset, GString *name) {
  Dwarf_Die member, inner;
  for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
    Dwarf_Attribute attribute;
    Dwarf_Word start, size;
    // An empty base class has a size of one, and shares its place.
    if (dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &start) != 0 ||
        !find_type(&member, &inner, &size) || size == 1 || *offset - start >= size)
      continue;
    const char *text = dwarf_diename(&member);
    if (text && !(text[0] == '_' && (text[1] == '_' || g_ascii_isupper(text[1]))))
      g_string_append_printf(name, ".%s", text);
    *offset -= start;
    *type = inner;
    return true;
  }
  return false;
}

static bool enter_element(Dwarf_Die *type, uint64_t *offset, GString *name) {
  Dwarf_Die element;
  Dwarf_Word size;
  if (!find_type(type, &element, &size) || size == 1)
    return false;
  g_string_append_printf(name, "[%" PRIu64 "]", *offset / size);
  *offset %= size;
  *type = element;
  return true;
}

// Returns false if the variable has no known type.
static bool add_members(Directory *directory, const Symbol *symbol, uint64_t offset,
                        GString *name) {
  if (!directory->has_sought_types)
    read_types(directory);
  uint32_t id = map_get(&directory->by_address, (MapKey){.first = symbol->address});
  Dwarf_Die type;
  Dwarf_Word size;
  if (id == MAP_ABSENT || !find_type(&directory->variables.items[id], &type, &size))
    return false;
  bool goes_on = true;
  for (int depth = 0; depth < DEEPEST_TYPE && goes_on; depth++) {
    int tag = dwarf_tag(&type);
    goes_on = tag == DW_TAG_array_type
                  ? enter_element(&type, &offset, name)
                  : tag != DW_TAG_union_type && enter_member(&type, &offset, name);
  }
  return true;
}

static Str name_variable(Directory *directory, const VariableQuery *query, Arena *arena) {
  const Symbols *symbols = &directory->data.variables;
  size_t after = FIND_BY_ADDRESS(symbols, query->place.address + 1);
  const Symbol *symbol = after ? &symbols->items[after - 1] : NULL;
  uint64_t offset = symbol ? query->place.address - symbol->address : 0;
  if (!symbol || offset >= symbol->size)
    return STR("");
  // A function's static variable in C has a number after a dot.
  Str plain = demangle_symbol(arena, (Str){symbol->name, strcspn(symbol->name, ".") ?: 1}).name;
  g_autoptr(GString) name = g_string_new_len(plain.data, (gssize)plain.size);
  if (symbol->size > query->size && !add_members(directory, symbol, offset, name) && offset)
    g_string_append_printf(name, "+%" PRIu64, offset);
  return str_copy(arena, (Str){name->str, name->len});
}

void variables_name(VariableQuery *queries, size_t count, Arena *arena) {
  for (VariableQuery *first = queries; first < queries + count; first++) {
    if (!first->place.binary || first->name.data)
      continue;
    Directory directory = {first->place.binary, .data = binary_data(first->place.binary)};
    for (VariableQuery *query = first; query < queries + count; query++)
      if (query->place.binary == directory.binary)
        query->name = name_variable(&directory, query, arena);
    VEC_FREE(&directory.data.variables);
    VEC_FREE(&directory.variables);
    map_free(&directory.by_address);
    dwarf_file_close(directory.dwarf);
  }
}
