#include "preload/heap/redirection.h"

#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/operators.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/user.h>

typedef struct {
  bool is_late, has_own_operators;
  const void *c_library; // An address in it.
} Redirection;

typedef struct {
  const struct dl_phdr_info *info;
  uintptr_t tags[DT_JMPREL + 1];
  uintptr_t protected_start, protected_end; // What was made read-only after relocation.
} LoadedObject;

static void *find_ours(const Redirection *redirection, const char *name) {
  if (!strncmp(name, "_Z", strlen("_Z")))
    return redirection->has_own_operators ? operators_find(name) : NULL;
  return allocator_find_ours(name);
}

static void store(const LoadedObject *object, void **slot, void *function) {
  uintptr_t page = WORD(slot) & PAGE_MASK;
  bool is_protected = page >= object->protected_start && page < object->protected_end;
  if (*slot == function ||
      (is_protected && SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, PROT_READ | PROT_WRITE) != 0))
    return;
  __atomic_store_n(slot, function, __ATOMIC_RELEASE);
  if (is_protected)
    SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, PROT_READ);
}

// The loader has added the bias to the tables' addresses, unless the section is read-only.
static const void *table_of(const LoadedObject *object, int tag) {
  uintptr_t address = object->tags[tag], bias = object->info->dlpi_addr;
  return (const void *)(address < bias ? address + bias : address);
}

// A variable that was initialised with the function may have been changed since.
static void redirect_table(const Redirection *redirection, const LoadedObject *object, int tag,
                           int size_tag) {
  const Elf64_Rela *entries = table_of(object, tag);
  const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
  for (size_t i = 0; i < object->tags[size_tag] / sizeof *entries; i++) {
    uint32_t type = ELF64_R_TYPE(entries[i].r_info);
    const char *name =
        (const char *)table_of(object, DT_STRTAB) + symbols[ELF64_R_SYM(entries[i].r_info)].st_name;
    void *ours = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64
                     ? find_ours(redirection, name)
                     : NULL;
    void **slot = (void **)(object->info->dlpi_addr + entries[i].r_offset);
    if (ours &&
        (type != R_X86_64_64 || (!object->tags[DT_TEXTREL] && *slot == allocator_find_next(name))))
      store(object, slot, ours);
  }
}

static int protection_at(const struct dl_phdr_info *info, uintptr_t address) {
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++)
    if (segment->p_type == PT_LOAD &&
        address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
             (segment->p_flags & PF_X ? PROT_EXEC : 0);
  return PROT_NONE;
}

// The number of symbols is not given. Their names follow them, perhaps after other tables, and a
// row of those will not have both a function's name and its address.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define EACH_SYMBOL(object, symbol)                                                                \
  for (Elf64_Sym *symbol = (Elf64_Sym *)table_of(object, DT_SYMTAB);                               \
       WORD(symbol + 1) <= WORD(table_of(object, DT_STRTAB)); symbol++)
// NOLINTEND(bugprone-macro-parentheses)

static const char *defined_name(const LoadedObject *object, const Elf64_Sym *symbol) {
  bool is_defined = symbol->st_name < object->tags[DT_STRSZ] && symbol->st_shndx != SHN_UNDEF;
  return is_defined ? (const char *)table_of(object, DT_STRTAB) + symbol->st_name : "";
}

static void redirect_symbols(const Redirection *redirection, const LoadedObject *object) {
  uintptr_t bias = object->info->dlpi_addr;
  EACH_SYMBOL (object, symbol) {
    const char *name = defined_name(object, symbol);
    void *function = (void *)(bias + symbol->st_value), *ours = find_ours(redirection, name);
    if (!ours || function != allocator_find_next(name))
      continue;
    uintptr_t page = WORD(&symbol->st_value) & PAGE_MASK;
    int protection = protection_at(object->info, WORD(symbol));
    if (protection && allocator_remember(name, function) &&
        SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, protection | PROT_WRITE) == 0) {
      __atomic_store_n(&symbol->st_value, WORD(ours) - bias, __ATOMIC_RELEASE);
      SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, protection);
    }
  }
}

static LoadedObject describe(const struct dl_phdr_info *info) {
  LoadedObject object = {.info = info};
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_RELRO) {
      object.protected_start = start & PAGE_MASK;
      object.protected_end = (start + segment->p_memsz) & PAGE_MASK;
    }
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)start;
         segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag <= DT_JMPREL)
        object.tags[entry->d_tag] = entry->d_un.d_val ?: entry->d_tag == DT_TEXTREL;
  }
  return object;
}

static int redirect_object(struct dl_phdr_info *info, size_t size, void *context) {
  const Redirection *redirection = context;
  (void)size;
  LoadedObject object = describe(info);
  if (redirection->is_late || redirection->has_own_operators) {
    redirect_table(redirection, &object, DT_RELA, DT_RELASZ);
    redirect_table(redirection, &object, DT_JMPREL, DT_PLTRELSZ);
  }
  if (allocator_has(info->dlpi_phdr) || protection_at(info, WORD(redirection->c_library)))
    redirect_symbols(redirection, &object);
  return 0;
}

static int is_allocator_with(struct dl_phdr_info *info, size_t size, void *name) {
  (void)size;
  if (!allocator_has(info->dlpi_phdr))
    return false;
  LoadedObject object = describe(info);
  EACH_SYMBOL (&object, symbol)
    if (!strcmp(defined_name(&object, symbol), name))
      return true;
  return false;
}

// A dlsym that fails allocates its message, which is too early before the C library has started.
static bool are_allocators_operators_used(void) {
  static char operator_new[] = "_Znwm";
  return dl_iterate_phdr(is_allocator_with, operator_new) &&
         allocator_has(allocator_find_next(operator_new)) && !allocator_is_bypassed(operator_new);
}

void redirection_install(bool is_late) {
  Redirection redirection = {is_late, are_allocators_operators_used(), allocator_find_next("mmap")};
  dl_iterate_phdr(redirect_object, &redirection);
  if (is_late)
    dlerror();
}
