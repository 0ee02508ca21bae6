// For an agent that a recorder has loaded into a running program. The program's references to the
// allocator are bound by then, so they are pointed at our functions; and so are the allocator's
// symbols, for the libraries that come later. They stay so afterwards, as copies of them may be
// anywhere, and the calls are then only passed on.
#include "preload/common/joining.h"
#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/tracker.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#define NAME_OF(name) #name,

typedef struct {
  void *agent; // Its handle.
  bool has_own_operators;
} Redirection;

typedef struct {
  const struct dl_phdr_info *info;
  uintptr_t tags[DT_JMPREL + 1];
  uintptr_t protected_start, protected_end; // What was made read-only after relocation.
} LoadedObject;

static bool is_followed(const Redirection *redirection, const char *name) {
  static const char *const FUNCTIONS[] = {ALLOCATOR_FUNCTIONS(NAME_OF)};
  for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++)
    if (!strcmp(name, FUNCTIONS[i]))
      return true;
  return redirection->has_own_operators &&
         (!strncmp(name, "_Zn", strlen("_Zn")) || !strncmp(name, "_Zd", strlen("_Zd")));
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
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) ||
        !is_followed(redirection, name))
      continue;
    void **slot = (void **)(object->info->dlpi_addr + entries[i].r_offset);
    void *ours = dlsym(redirection->agent, name);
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
static void redirect_symbols(const Redirection *redirection, const LoadedObject *object) {
  Elf64_Sym *symbols = (Elf64_Sym *)table_of(object, DT_SYMTAB);
  const char *names = table_of(object, DT_STRTAB);
  uintptr_t bias = object->info->dlpi_addr;
  for (Elf64_Sym *symbol = symbols; WORD(symbol + 1) <= WORD(names); symbol++) {
    const char *name = names + symbol->st_name;
    void *function = (void *)(bias + symbol->st_value);
    if (symbol->st_name >= object->tags[DT_STRSZ] || symbol->st_shndx == SHN_UNDEF ||
        !is_followed(redirection, name) || function != allocator_find_next(name))
      continue;
    void *ours = dlsym(redirection->agent, name);
    uintptr_t page = WORD(&symbol->st_value) & PAGE_MASK;
    int protection = protection_at(object->info, WORD(symbol));
    if (ours && protection && allocator_remember(name, function) &&
        SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, protection | PROT_WRITE) == 0) {
      __atomic_store_n(&symbol->st_value, WORD(ours) - bias, __ATOMIC_RELEASE);
      SYSTEM_CALL(SYS_mprotect, page, PAGE_SIZE, protection);
    }
  }
}

static int redirect_object(struct dl_phdr_info *info, size_t size, void *redirection) {
  (void)size;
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
  redirect_table(redirection, &object, DT_RELA, DT_RELASZ);
  redirect_table(redirection, &object, DT_JMPREL, DT_PLTRELSZ);
  if (allocator_has(info->dlpi_phdr) || protection_at(info, WORD(allocator_find_next("mmap"))))
    redirect_symbols(redirection, &object);
  return 0;
}

// A thread may be about to write to the last recording's memory, so the one before is replaced.
EXPORTED HeapAttachResult quern_heap_attach(void *agent, int id, const char *command);
HeapAttachResult quern_heap_attach(void *agent, int id, const char *command) {
  static HeapSession *places[2];
  static unsigned count;
  if (tracker_is_busy())
    return HEAP_ALREADY_RECORDED;
  HeapSession **place = &places[count % 2];
  *place = joining_attach_id(id, sizeof **place, *place);
  if (!*place)
    return HEAP_CANNOT_JOIN;
  if (!count++)
    allocator_adopt();
  void *operator_new = allocator_find_next("_Znwm");
  dlerror();
  dl_iterate_phdr(redirect_object,
                  &(Redirection){agent, operator_new && allocator_has(operator_new)});
  dlerror();
  return tracker_start(*place, command, strlen(command) + 1, 0) ? HEAP_ATTACHED : HEAP_CANNOT_JOIN;
}
