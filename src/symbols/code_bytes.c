#include "symbols/code_bytes.h"

#include "symbols/disassemble.h"

#include <glib.h>
#include <string.h>

// Copying reads the whole mapping; its pages are let go after this many bytes.
enum { RESIDENT_CODE_SIZE = 1024 * 1024, FIXED_INSTRUCTION_SIZE = 4 };

typedef struct {
  FunctionId function;
  uint64_t address;
} Stray;

typedef VEC(Stray) Strays;

static const char *architecture_of(const ElfFile *file) {
  switch (file->header.e_machine) {
  case EM_X86_64:
    return "x86-64";
  case EM_386:
    return "x86";
  case EM_AARCH64:
    return "aarch64";
  default:
    return "";
  }
}

static void add_code(Profile *profile, const ElfFile *file, FunctionId function, uint64_t start,
                     uint64_t end) {
  Str bytes = elf_file_bytes(file, start);
  size_t size = MIN(bytes.size, end - start);
  if (!size)
    return;
  char *copy = arena_new(&profile->arena, size, 1);
  memcpy(copy, bytes.data, size);
  VEC_PUSH(&profile->code, (Code){{copy, size}, start, function});
}

static void add_ranges(const ElfFile *file, const CodeRanges *ranges, const ObjectRows *rows) {
  AUTO_MAP Map by_entry = {0};
  VEC_EACH (id, &rows->functions)
    *map_slot(&by_entry, (MapKey){.first = rows->profile->functions.items[*id].address}) = *id;
  uint64_t released_to = 0;
  VEC_EACH (range, ranges) {
    FunctionId function = map_get(&by_entry, (MapKey){.first = range->entry});
    if (function == MAP_ABSENT || range->kind != RANGE_FUNCTION)
      continue;
    add_code(rows->profile, file, function, range->start, range->end);
    if (range->end - released_to > RESIDENT_CODE_SIZE) {
      elf_file_release_pages(file);
      released_to = range->end;
    }
  }
}

static int compare_strays(const void *first, const void *second) {
  const Stray *a = first;
  const Stray *b = second;
  if (a->function != b->function)
    return a->function < b->function ? -1 : 1;
  return (a->address > b->address) - (a->address < b->address);
}

static Strays find_strays(const CodeRanges *ranges, const ObjectRows *rows) {
  Strays strays = {0};
  const CodeRange *range = NULL;
  VEC_EACH (id, &rows->locations) {
    const Location *location = &rows->profile->locations.items[*id];
    if (!range || location->address < range->start || location->address >= range->end)
      range = code_ranges_find(ranges, location->address);
    if (location->address &&
        (!range || range->kind != RANGE_FUNCTION ||
         range->entry != rows->profile->functions.items[location->function].address))
      VEC_PUSH(&strays, (Stray){location->function, location->address});
  }
  VEC_SORT(&strays, compare_strays);
  return strays;
}

static uint64_t instruction_end(const ElfFile *file, uint64_t address) {
  if (file->header.e_machine != EM_X86_64)
    return address + FIXED_INSTRUCTION_SIZE;
  return address + disassemble_size(elf_file_bytes(file, address));
}

static void add_strays(Profile *profile, const ElfFile *file, const Strays *strays) {
  for (size_t i = 0; i < strays->count;) {
    Stray first = strays->items[i];
    uint64_t end = first.address;
    for (; i < strays->count && strays->items[i].function == first.function &&
           strays->items[i].address <= end;
         i++) {
      uint64_t next = instruction_end(file, strays->items[i].address);
      end = MAX(end, next);
    }
    add_code(profile, file, first.function, first.address, end);
  }
}

void code_bytes_embed(const ElfFile *file, const CodeRanges *ranges, const ObjectRows *rows) {
  StringId architecture = profile_intern(rows->profile, str_from(architecture_of(file)));
  if (!rows->profile->architecture)
    rows->profile->architecture = architecture;
  // A recording may mix 32-bit and 64-bit programs, but all stored code is decoded one way.
  if (architecture != rows->profile->architecture)
    return;
  add_ranges(file, ranges, rows);
  AUTO_VEC Strays strays = find_strays(ranges, rows);
  add_strays(rows->profile, file, &strays);
}
