// The functions that a program calls in place of those of its graphics libraries.
#pragma once
#include <stdbool.h>

bool stand_in_exists(const char *name);

// Returns what the program should call in place of `real`, which a library gave for that name.
void *stand_in_for(const char *name, void *real);

// The same for a call that the loader has not bound yet. A stand-in of that name must exist.
// Returns null if there is no room for it.
void *stand_in_unbound(const char *name);
