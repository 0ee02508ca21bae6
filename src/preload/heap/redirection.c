#include "preload/heap/redirection.h"

#include "base/processor.h"
#include "preload/common/loaded_object.h"
#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/operators.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  bool is_late, has_own_operators;
  const void *c_library; // An address in it.
} Redirection;

static void *find_ours(const Redirection *redirection, const char *name) {
  if (!strncmp(name, "_Z", strlen("_Z")))
    return redirection->has_own_operators ? operators_find(name) : NULL;
  return allocator_find_ours(name);
}

// A variable that was initialised with the function may have been changed since.
static void *retarget(const Reference *reference, const void *redirection) {
  void *ours = find_ours(redirection, reference->name);
  return ours && (reference->type != RELOCATION_OF_VARIABLE ||
                  reference->target == allocator_find_next(reference->name))
             ? ours
             : NULL;
}

// The number of symbols is not given. Their names follow them, perhaps after other tables, and a
// row of those will not have both a function's name and its address.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define EACH_SYMBOL(object, symbol)                                                                \
  for (Elf64_Sym *symbol = (Elf64_Sym *)loaded_object_table(object, DT_SYMTAB);                    \
       WORD(symbol + 1) <= WORD(loaded_object_table(object, DT_STRTAB)); symbol++)
// NOLINTEND(bugprone-macro-parentheses)

static const char *defined_name(const LoadedObject *object, const Elf64_Sym *symbol) {
  bool is_defined = symbol->st_name < object->tags[DT_STRSZ] && symbol->st_shndx != SHN_UNDEF;
  return is_defined ? (const char *)loaded_object_table(object, DT_STRTAB) + symbol->st_name : "";
}

static void redirect_symbols(const Redirection *redirection, const LoadedObject *object) {
  uintptr_t bias = object->info->dlpi_addr;
  EACH_SYMBOL (object, symbol) {
    const char *name = defined_name(object, symbol);
    void *function = (void *)(bias + symbol->st_value), *ours = find_ours(redirection, name);
    if (!ours || function != allocator_find_next(name))
      continue;
    uintptr_t page = page_start(WORD(&symbol->st_value));
    int protection = loaded_object_protection(object->info, WORD(symbol));
    if (protection && allocator_remember(name, function) &&
        SYSTEM_CALL(SYS_mprotect, page, page_size(), protection | PROT_WRITE) == 0) {
      __atomic_store_n(&symbol->st_value, WORD(ours) - bias, __ATOMIC_RELEASE);
      SYSTEM_CALL(SYS_mprotect, page, page_size(), protection);
    }
  }
}

static int redirect_object(struct dl_phdr_info *info, size_t size, void *context) {
  const Redirection *redirection = context;
  (void)size;
  LoadedObject object = loaded_object_describe(info);
  if (redirection->is_late || redirection->has_own_operators)
    loaded_object_retarget(&object, retarget, redirection);
  if (allocator_has(info->dlpi_phdr) ||
      loaded_object_protection(info, WORD(redirection->c_library)))
    redirect_symbols(redirection, &object);
  return 0;
}

static int is_allocator_with(struct dl_phdr_info *info, size_t size, void *name) {
  (void)size;
  if (!allocator_has(info->dlpi_phdr))
    return false;
  LoadedObject object = loaded_object_describe(info);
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
