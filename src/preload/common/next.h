// The function that one of ours stands in front of.
#pragma once
#include <dlfcn.h>

// Looks it up on first use, so a signal handler must not be the first to use it.
#define DECLARE_NEXT(name)                                                                         \
  static __typeof__(&(name)) next_##name(void) {                                                   \
    static __typeof__(&(name)) found;                                                              \
    return found ? found : (found = dlsym(RTLD_NEXT, #name));                                      \
  }
