#include "preload/frames/libraries.h"

#include "base/processor.h"
#include "preload/common/loaded_object.h"

#include <dlfcn.h>
#include <stddef.h>
#include <sys/mman.h>

SymbolLookUp *libraries_dlsym(void) {
  static SymbolLookUp *_Atomic found;
  if (!found)
    found = (SymbolLookUp *)dlvsym(RTLD_NEXT, "dlsym", PROCESSOR_OLDEST_GLIBC);
  return found;
}

static void *find_in(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  void *found = library ? libraries_dlsym()(library, name) : NULL;
  if (library)
    dlclose(library);
  dlerror();
  return libraries_is_code(found) ? found : NULL;
}

void *libraries_find_beside(const void *address, const char *name) {
  Dl_info place;
  return dladdr(address, &place) ? find_in(place.dli_fname, name) : NULL;
}

// A program that is not position-independent lends its own stub as a function's address.
static void *find_global(const char *name) {
  void *found = libraries_dlsym()(RTLD_DEFAULT, name);
  const Elf64_Sym *symbol = NULL;
  Dl_info place;
  bool is_stub = found && dladdr1(found, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
                 symbol->st_shndx == SHN_UNDEF;
  return is_stub ? libraries_dlsym()(RTLD_NEXT, name) : found;
}

// A plug-in has libraries that others do not see. After a tail call, the caller is unknown.
void *libraries_bind(const char *name, const void *caller) {
  static const char *const USUAL[] = {"libGL.so.1",  "libOpenGL.so.0", "libGLESv2.so.2",
                                      "libGLX.so.0", "libEGL.so.1",    "libvulkan.so.1"};
  void *found = find_global(name) ?: libraries_find_beside(caller, name);
  for (size_t i = 0; !found && i < sizeof USUAL / sizeof *USUAL; i++)
    found = find_in(USUAL[i], name);
  Dl_info place;
  if (found && dladdr(found, &place))
    dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  return found;
}

static int has_code_at(struct dl_phdr_info *info, size_t size, void *address) {
  (void)size;
  return loaded_object_protection(info, (uintptr_t)address) & PROT_EXEC;
}

bool libraries_is_code(const void *address) {
  return dl_iterate_phdr(has_code_at, (void *)address);
}
