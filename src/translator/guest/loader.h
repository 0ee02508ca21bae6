// Maps a program and its dynamic loader, as the kernel would have.
#pragma once
#include <elf.h>
#include <stdint.h>

typedef struct {
  uint64_t first_instruction;    // The dynamic loader's, if there is one.
  uint64_t entry, loader_bias;   // The program's own; and 0 if there is no loader.
  uint64_t code_start, code_end; // The program's own.
} LoadedProgram;

// Closes `fd`, and rewrites the auxiliary vector to describe the program.
LoadedProgram loader_load(int fd, const char *name, Elf64_auxv_t *auxiliary_vector);
