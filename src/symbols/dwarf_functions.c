#include "symbols/dwarf_functions.h"

#include "symbols/short_name.h"

#include <dwarf.h>
#include <glib.h>

// Damaged references can form a loop.
enum { LONGEST_REFERENCE_CHAIN = 16, DEEPEST_SCOPE = 64 };

uint32_t dwarf_line_attribute(Dwarf_Attribute *attribute) {
  Dwarf_Word line;
  return attribute && dwarf_formudata(attribute, &line) == 0 ? (uint32_t)line : 0;
}

static const char *string_attribute(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool follow(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (!dwarf_formref_die(dwarf_attr(entry, name, &attribute), &target))
    return false;
  *entry = target;
  return true;
}

// Only the declaration stands in the scope that the source gives it.
static Dwarf_Die declaration_of(Dwarf_Die entry) {
  for (int i = 0; i < LONGEST_REFERENCE_CHAIN; i++)
    if (!follow(&entry, DW_AT_abstract_origin) && !follow(&entry, DW_AT_specification) &&
        !follow(&entry, DW_AT_signature))
      break;
  return entry;
}

static int language_of(Dwarf_Die *entry) {
  Dwarf_Die declaration = declaration_of(*entry);
  Dwarf_Die unit;
  return dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

static bool is_ada(int language) {
  return language == DW_LANG_Ada83 || language == DW_LANG_Ada95;
}

bool dwarf_function_has_encoded_symbol(Dwarf_Die *entry) {
  if (dwarf_hasattr_integrate(entry, DW_AT_artificial))
    return false;
  int language = language_of(entry);
  switch (language) {
  case DW_LANG_Fortran77:
  case DW_LANG_Fortran90:
  case DW_LANG_Fortran95:
  case DW_LANG_Fortran03:
  case DW_LANG_Fortran08:
  case DW_LANG_Pascal83:
    return true;
  default:
    return is_ada(language);
  }
}

static bool find_enclosing(DwarfUnits *units, Dwarf_Die *entry, Dwarf_Die *parent) {
  Dwarf_Die declaration = declaration_of(*entry);
  Dwarf_Die unit;
  return dwarf_diecu(&declaration, &unit, NULL, NULL) && !dwarf_unit_is_c(&unit) &&
         dwarf_scopes_parent(dwarf_units_scopes(units, declaration.cu), &declaration, parent);
}

// A linkage name that is not mangled is only an alias, such as "__GI_memcpy".
static bool find_mangled_names(Dwarf_Die *entry, Arena *arena, FunctionNames *names) {
  const char *symbol = string_attribute(entry, DW_AT_linkage_name);
  if (!symbol)
    symbol = string_attribute(entry, DW_AT_MIPS_linkage_name);
  if (!symbol)
    return false;
  *names = demangle_symbol(arena, str_from(symbol));
  return names->full_name.data != symbol;
}

static const char *scope_name(Dwarf_Die *scope, const char *member) {
  Dwarf_Die declaration = declaration_of(*scope);
  const char *name = string_attribute(&declaration, DW_AT_name);
  if (name)
    return name;
  if (dwarf_tag(scope) == DW_TAG_namespace)
    return "(anonymous namespace)";
  return g_str_has_prefix(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

// gcc gives no linkage name to what is local to a unit: lambdas, static functions,
// and templates that are instantiated with either.
static FunctionNames qualify(DwarfUnits *units, Dwarf_Die *entry, const char *name, Arena *arena) {
  g_autoptr(GString) text = g_string_new(name);
  Dwarf_Die scope = *entry;
  for (int depth = 0; depth < DEEPEST_SCOPE && find_enclosing(units, &scope, &scope); depth++) {
    FunctionNames function;
    bool is_whole =
        dwarf_tag(&scope) == DW_TAG_subprogram && find_mangled_names(&scope, arena, &function);
    Str prefix = is_whole ? function.name : str_from(scope_name(&scope, text->str));
    g_string_prepend(text, "::");
    g_string_prepend_len(text, prefix.data, (gssize)prefix.size);
    if (is_whole)
      break;
  }
  Str full_name = str_copy(arena, (Str){text->str, text->len});
  return (FunctionNames){short_name(arena, full_name), full_name};
}

FunctionNames dwarf_function_names(DwarfUnits *units, Dwarf_Die *entry, Arena *arena) {
  FunctionNames names = {0};
  if (find_mangled_names(entry, arena, &names))
    return names;
  const char *name = string_attribute(entry, DW_AT_name);
  if (!name)
    return names;
  return is_ada(language_of(entry)) ? demangle_ada(arena, name)
                                    : qualify(units, entry, name, arena);
}

static SourcePlace declared_place(DwarfUnits *units, Dwarf_Die *entry) {
  Dwarf_Attribute file, line;
  return (SourcePlace){
      dwarf_units_file_attribute(units, dwarf_attr_integrate(entry, DW_AT_decl_file, &file)),
      dwarf_line_attribute(dwarf_attr_integrate(entry, DW_AT_decl_line, &line)),
  };
}

SourcePlace dwarf_function_place(DwarfUnits *units, Dwarf_Die *entry) {
  SourcePlace place = declared_place(units, entry);
  Dwarf_Die type;
  // What the compiler wrote, such as a lambda's operator, has only its type's place.
  if (!place.line && find_enclosing(units, entry, &type) && dwarf_tag(&type) != DW_TAG_namespace)
    return declared_place(units, &type);
  return place;
}
