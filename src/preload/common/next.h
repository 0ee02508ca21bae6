// The function that one of ours stands in front of.
#pragma once
#include <dlfcn.h>

// It is looked up at the start, since dlsym takes a lock and clears the program's dlerror.
#define DECLARE_NEXT(name)                                                                         \
  static __typeof__(&(name)) next_##name(void) {                                                   \
    static __typeof__(&(name)) found;                                                              \
    return found ? found : (found = dlsym(RTLD_NEXT, #name));                                      \
  }                                                                                                \
  __attribute__((constructor)) static void find_##name(void) {                                     \
    next_##name();                                                                                 \
  }
