// Maps a program and its dynamic loader, as the kernel would have.
#pragma once
#include <elf.h>
#include <stdint.h>

// Closes `fd`, rewrites the auxiliary vector to describe the program, and returns
// the address of its first instruction.
uint64_t loader_load(int fd, const char *name, Elf64_auxv_t *auxiliary_vector);
