#include "symbols/ifunc_names.h"

#include "symbols/demangle.h"
#include "symbols/disassemble.h"

#include <glib.h>
#include <inttypes.h>

static void name_versions(Profile *profile, const Map *nameless, const Code *resolver,
                          const char *symbol) {
  Disassembly instruction;
  for (uint64_t at = resolver->address; disassemble_instruction(resolver, at, &instruction);
       at += instruction.size) {
    if (instruction.target_kind != TARGET_MEMORY)
      continue;
    FunctionId id = map_get(nameless, (MapKey){.first = instruction.target});
    if (id == MAP_ABSENT || profile->functions.items[id].name)
      continue;
    AUTO_ARENA Arena arena = {0};
    FunctionNames names = demangle_symbol(&arena, str_from(symbol));
    Function *function = &profile->functions.items[id];
    function->name = profile_intern(profile, names.name);
    function->full_name =
        profile_intern(profile, str_format(&arena, "%.*s [clone .0x%" PRIx64 "]",
                                           STR_ARGS(names.full_name), function->address));
  }
}

void ifunc_names_assign(const ObjectRows *rows, const ElfFile *file, const Symbols *symbols) {
  if (file->header.e_machine != EM_X86_64)
    return;
  AUTO_MAP Map nameless = {0};
  VEC_EACH (id, &rows->functions) {
    const Function *function = &rows->profile->functions.items[*id];
    if (!function->name)
      *map_slot(&nameless, (MapKey){.first = function->address}) = *id;
  }
  VEC_EACH (symbol, symbols) {
    if (!nameless.count || !(symbol->flags & SYMBOL_IS_RESOLVER) ||
        symbol != symbol_table_best(symbols, symbol->address))
      continue;
    Code resolver = {elf_file_bytes(file, symbol->address), symbol->address, FUNCTION_UNKNOWN};
    resolver.bytes.size = MIN(resolver.bytes.size, symbol->size);
    name_versions(rows->profile, &nameless, &resolver, symbol->name);
  }
}
