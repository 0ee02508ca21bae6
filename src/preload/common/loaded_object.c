#include "preload/common/loaded_object.h"

#include "base/processor.h"
#include "preload/common/system.h"

#include <stdbool.h>
#include <sys/mman.h>

LoadedObject loaded_object_describe(const struct dl_phdr_info *info) {
  LoadedObject object = {.info = info};
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_RELRO) {
      object.protected_start = page_start(start);
      object.protected_end = page_start(start + segment->p_memsz);
    }
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)start;
         segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag <= DT_JMPREL)
        object.tags[entry->d_tag] = entry->d_un.d_val ?: entry->d_tag == DT_TEXTREL;
  }
  return object;
}

// The loader has added the bias to the tables' addresses, unless the section is read-only.
const void *loaded_object_table(const LoadedObject *object, int tag) {
  uintptr_t address = object->tags[tag], bias = object->info->dlpi_addr;
  return (const void *)(address < bias ? address + bias : address);
}

int loaded_object_protection(const struct dl_phdr_info *info, uintptr_t address) {
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++)
    if (segment->p_type == PT_LOAD &&
        address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
             (segment->p_flags & PF_X ? PROT_EXEC : 0);
  return PROT_NONE;
}

static void store(const LoadedObject *object, void **slot, void *function) {
  uintptr_t page = page_start(WORD(slot));
  bool is_protected = page >= object->protected_start && page < object->protected_end;
  if (*slot == function ||
      (is_protected && SYSTEM_CALL(SYS_mprotect, page, page_size(), PROT_READ | PROT_WRITE) != 0))
    return;
  __atomic_store_n(slot, function, __ATOMIC_RELEASE);
  if (is_protected)
    SYSTEM_CALL(SYS_mprotect, page, page_size(), PROT_READ);
}

static void retarget_table(const LoadedObject *object, int tag, int size_tag, Retarget *retarget,
                           const void *context) {
  const Elf64_Rela *entries = loaded_object_table(object, tag);
  const Elf64_Sym *symbols = loaded_object_table(object, DT_SYMTAB);
  const char *names = loaded_object_table(object, DT_STRTAB);
  for (size_t i = 0; i < object->tags[size_tag] / sizeof *entries; i++) {
    uint32_t type = ELF64_R_TYPE(entries[i].r_info);
    if (type != RELOCATION_OF_CALL && type != RELOCATION_OF_ADDRESS &&
        (type != RELOCATION_OF_VARIABLE || object->tags[DT_TEXTREL]))
      continue;
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
    void **slot = (void **)(object->info->dlpi_addr + entries[i].r_offset);
    void *target =
        retarget(&(Reference){object, type, symbol, names + symbol->st_name, *slot}, context);
    if (target)
      store(object, slot, target);
  }
}

void loaded_object_retarget(const LoadedObject *object, Retarget *retarget, const void *context) {
  retarget_table(object, DT_RELA, DT_RELASZ, retarget, context);
  retarget_table(object, DT_JMPREL, DT_PLTRELSZ, retarget, context);
}
