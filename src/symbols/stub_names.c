#include "symbols/stub_names.h"

#include "symbols/cursor.h"

enum { SHORT_STUB_SIZE = 8, STUB_SIZE = 16, END_BRANCH_SIZE = 4 };
enum { BOUND_PREFIX = 0xf2, X86_GROUP_5 = 0xff, JUMP_BY_ADDRESS = 0x25, JUMP_BY_EBX = 0xa3 };

static bool read_relocation(Elf_Data *data, uint32_t type, int index, GElf_Rela *relocation) {
  GElf_Rel plain;
  if (type == SHT_RELA)
    return gelf_getrela(data, index, relocation);
  if (!gelf_getrel(data, index, &plain))
    return false;
  *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
  return true;
}

static const char *target_of(StubNames *names, const GElf_Shdr *section,
                             const GElf_Rela *relocation) {
  const ElfFile *file = binary_file(names->binary);
  uint64_t type = GELF_R_TYPE(relocation->r_info);
  if (file->header.e_machine == EM_X86_64 && type == R_X86_64_IRELATIVE) {
    const Symbol *resolver = binary_symbol_at(names->binary, (uint64_t)relocation->r_addend);
    return resolver ? resolver->name : NULL;
  }
  // Both have the same numbers on i386.
  if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
    return NULL;
  Elf_Scn *table = elf_getscn(file->elf, section->sh_link);
  GElf_Shdr header;
  GElf_Sym symbol;
  if (!gelf_getshdr(table, &header) ||
      !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
    return NULL;
  return elf_strptr(file->elf, header.sh_link, symbol.st_name);
}

static void read_slots(StubNames *names) {
  Elf *elf = binary_file(names->binary)->elf;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
        (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int i = 0; read_relocation(data, header.sh_type, i, &relocation); i++) {
      const char *target = target_of(names, &header, &relocation);
      if (target && *target)
        *map_slot(&names->by_slot, (MapKey){.first = relocation.r_offset}) =
            (uint32_t)VEC_PUSH(&names->symbols, target);
    }
  }
  names->has_slots = true;
}

// Returns the address of the slot that the code at `start` jumps through, or 0.
static uint64_t slot_of(const ElfFile *file, uint64_t start) {
  Str code = elf_file_bytes(file, start);
  Cursor cursor = cursor_over(code.data, code.size);
  if (str_starts_with(code, STR("\xf3\x0f\x1e")))
    cursor_take(&cursor, END_BRANCH_SIZE);
  uint8_t opcode = cursor_byte(&cursor);
  if (opcode == BOUND_PREFIX)
    opcode = cursor_byte(&cursor);
  uint8_t form = cursor_byte(&cursor);
  uint64_t operand = (uint64_t)(int32_t)cursor_unsigned(&cursor, sizeof(int32_t));
  if (cursor.failed || opcode != X86_GROUP_5)
    return 0;
  if (file->header.e_machine == EM_X86_64)
    return form == JUMP_BY_ADDRESS ? start + (code.size - cursor_left(&cursor)) + operand : 0;
  GElf_Shdr table;
  if (form == JUMP_BY_EBX && (elf_find_section(file->elf, ".got.plt", &table) ||
                              elf_find_section(file->elf, ".got", &table)))
    return (uint32_t)(table.sh_addr + operand);
  return form == JUMP_BY_ADDRESS ? (uint32_t)operand : 0;
}

const char *stub_names_find(StubNames *names, uint64_t address, uint64_t *start) {
  const ElfFile *file = binary_file(names->binary);
  if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_386)
    return NULL;
  if (!names->has_slots)
    read_slots(names);
  uint64_t table = binary_range_at(names->binary, address).start;
  for (uint64_t size = SHORT_STUB_SIZE; size <= STUB_SIZE; size *= 2) {
    uint64_t candidate = address - (address - table) % size;
    uint32_t id = map_get(&names->by_slot, (MapKey){.first = slot_of(file, candidate)});
    if (id != MAP_ABSENT) {
      *start = candidate;
      return names->symbols.items[id];
    }
  }
  return NULL;
}

void stub_names_free(StubNames *names) {
  map_free(&names->by_slot);
  VEC_FREE(&names->symbols);
}
