#include "symbols/function_names.h"

#include "symbols/demangle.h"

#include <glib.h>
#include <inttypes.h>

static FunctionNames names_of(Arena *arena, const Symbol *symbol, uint64_t address) {
  FunctionNames names = demangle_symbol(arena, str_from(symbol->name));
  // glibc's alias for calls within itself, where it left no other.
  const Str internal = STR("__GI_");
  if (str_starts_with(names.name, internal) && names.name.size > internal.size)
    names.name = (Str){names.name.data + internal.size, names.name.size - internal.size};
  if (address != symbol->address) {
    uint64_t offset = address - symbol->address;
    names.name = str_format(arena, "%.*s+0x%" PRIx64, STR_ARGS(names.name), offset);
    names.full_name = str_format(arena, "%.*s+0x%" PRIx64, STR_ARGS(names.full_name), offset);
  } else if (symbol->flags & SYMBOL_IS_RESOLVER) {
    names.full_name = str_format(arena, "%.*s [clone .resolver]", STR_ARGS(names.full_name));
  }
  return names;
}

static const Symbol *find_symbol(const Symbols *symbols, const CodeRanges *ranges,
                                 uint64_t address) {
  const Symbol *symbol = symbol_table_best(symbols, address);
  if (symbol)
    return symbol;
  const CodeRange *range = code_ranges_find(ranges, address);
  bool is_inside = range && range->kind == RANGE_FUNCTION && range->entry < address;
  return is_inside ? symbol_table_best(symbols, range->entry) : NULL;
}

void function_names_from_symbols(const ObjectRows *rows, const Symbols *symbols,
                                 const CodeRanges *ranges) {
  AUTO_ARENA Arena arena = {0};
  size_t named_count = 0;
  VEC_EACH (id, &rows->functions) {
    enum { NAMES_PER_ARENA = 256 };
    Function *function = &rows->profile->functions.items[*id];
    const Symbol *symbol = function->name ? NULL : find_symbol(symbols, ranges, function->address);
    if (!symbol)
      continue;
    FunctionNames names = names_of(&arena, symbol, function->address);
    function->name = profile_intern(rows->profile, names.name);
    function->full_name = profile_intern(rows->profile, names.full_name);
    if (++named_count % NAMES_PER_ARENA == 0)
      arena_free(&arena);
  }
}

bool function_names_from_addresses(const ObjectRows *rows) {
  AUTO_ARENA Arena arena = {0};
  g_autofree char *file_name = g_path_get_basename(object_rows_path(rows));
  bool has_nameless = false;
  VEC_EACH (id, &rows->functions) {
    Function *function = &rows->profile->functions.items[*id];
    if (function->name)
      continue;
    Str name = str_format(&arena, "%s+0x%" PRIx64, file_name, function->address);
    function->name = function->full_name = profile_intern(rows->profile, name);
    has_nameless = true;
  }
  return has_nameless;
}
