#include "formats/libarchive.h"

#include <dlfcn.h>
#include <glib.h>

#define LOOK_UP(name) .name = (__typeof__(archive_##name) *)dlsym(library, "archive_" #name),

static void *load(void *functions) {
  void *library = dlopen(LIBARCHIVE_FILE, RTLD_LAZY);
  if (!library)
    return NULL;
  *(Libarchive *)functions = (Libarchive){LIBARCHIVE_FUNCTIONS(LOOK_UP)};
  return functions;
}

const Libarchive *libarchive(void) {
  static GOnce once = G_ONCE_INIT;
  static Libarchive functions;
  return g_once(&once, load, &functions);
}
