// Makes the kernel describe the process as the program, in /proc and to `ps`.
#pragma once
#include "translator/guest/loader.h"

// Sets the process's name and, where the kernel is built to allow it, its
// range of code, environment and auxiliary vector. The three lists are those on the first stack.
void identity_assume(const char *path, const LoadedProgram *program, char **arguments,
                     char **environment, Elf64_auxv_t *auxiliary_vector);
