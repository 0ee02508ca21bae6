// Puts the hooks between a program and its graphics libraries, however it finds their functions: by
// linking, with dlsym, or from the libraries themselves.
#pragma once

// Returns what the program should call in place of `real`, which a library gave for that name.
void *interposing_wrap(const char *name, void *real);

// Finds a function in the library that holds `address`, or in what that needs. Never one of ours.
void *interposing_find_beside(const void *address, const char *name);
