// Makes the kernel describe the process as the program, in /proc and to `ps`.
#pragma once
#include <elf.h>

// Sets the process's name and, where the kernel is built to allow it, its
// environment and auxiliary vector. The three lists are those on the first stack.
void identity_assume(const char *path, char **arguments, char **environment,
                     Elf64_auxv_t *auxiliary_vector);
