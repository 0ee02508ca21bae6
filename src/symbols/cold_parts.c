#include "symbols/cold_parts.h"

#include "base/clone_suffix.h"
#include "base/hash.h"

#include <string.h>

typedef struct {
  uint64_t address, function_hash;
  uint32_t unit;
} ColdPart;

#define ANY_UNIT UINT64_MAX

// A function's symbol is in its cold part's unit if it is static, and in none otherwise.
static void index_function(Map *functions, const Symbols *symbols, uint32_t index) {
  const Symbol *symbol = &symbols->items[index];
  uint64_t hash = hash_str((Str){symbol->name, strcspn(symbol->name, "@")});
  if (map_get(functions, (MapKey){hash, ANY_UNIT}) == MAP_ABSENT)
    return;
  *map_slot(functions, (MapKey){hash, symbol->unit}) = index;
  *map_slot(functions, (MapKey){hash, ANY_UNIT}) = index;
}

Map cold_parts_find(const Symbols *symbols) {
  const uint32_t wanted = MAP_ABSENT - 1;
  AUTO_VEC VEC(ColdPart) parts = {0};
  AUTO_MAP Map functions = {0}; // {hash of the name, unit} to the symbol's index.
  VEC_EACH (symbol, symbols) {
    Str name = str_from(symbol->name), function = clone_suffix_drop_cold(name);
    if (function.size == name.size)
      continue;
    ColdPart part = {symbol->address, hash_str(function), symbol->unit};
    VEC_PUSH(&parts, part);
    *map_slot(&functions, (MapKey){part.function_hash, ANY_UNIT}) = wanted;
  }
  for (uint32_t i = 0; parts.count && i < symbols->count; i++)
    index_function(&functions, symbols, i);

  Map owners = {0};
  VEC_EACH (part, &parts) {
    uint32_t owner = map_get(&functions, (MapKey){part->function_hash, part->unit});
    if (owner == MAP_ABSENT)
      owner = map_get(&functions, (MapKey){part->function_hash, SYMBOL_NO_UNIT});
    if (owner == MAP_ABSENT)
      owner = map_get(&functions, (MapKey){part->function_hash, ANY_UNIT});
    if (owner != wanted)
      *map_slot(&owners, (MapKey){.first = part->address}) = owner;
  }
  return owners;
}
