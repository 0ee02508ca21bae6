#include "serve/microhttpd.h"

#include <dlfcn.h>

#define LOOK_UP(name) .name = (__typeof__(MHD_##name) *)dlsym(library, "MHD_" #name),

const Microhttpd *microhttpd(void) {
  static Microhttpd functions;
  static void *library;
  if (!library && (library = dlopen(MICROHTTPD_FILE, RTLD_LAZY)))
    functions = (Microhttpd){MICROHTTPD_FUNCTIONS(LOOK_UP)};
  return library ? &functions : NULL;
}
