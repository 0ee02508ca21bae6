// Finds functions among the program's libraries, past our own dlsym.
#pragma once
#include <stdbool.h>

typedef void *SymbolLookUp(void *library, const char *name);
SymbolLookUp *libraries_dlsym(void);

// In the library that holds `address`, or in what that needs.
void *libraries_find_beside(const void *address, const char *name);

// What the loader would have bound a call from `caller` to. Its library is never unloaded.
void *libraries_bind(const char *name, const void *caller);

// Loaders such as glad name their variables after the functions that they point to.
bool libraries_is_code(const void *address);
