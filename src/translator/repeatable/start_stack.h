// The stack on which a repeatable run begins. The kernel packs its own from the top, so that the
// length of any string moves everything. Here each part has a place of its own:
//
//   FIXED_STACK_POINTER  argc, argv, envp, auxv
//                        the same for the dynamic loader, with only the variables that it reads
//                        AT_RANDOM's bytes, AT_PLATFORM, AT_EXECFN
//                        the arguments, which end where the variables begin
#pragma once
#include <elf.h>
#include <stdint.h>

typedef struct {
  char **arguments, **environment;
  Elf64_auxv_t *auxiliary_vector;
  const char *name;
} StartStack;

// Returns the copy, whose auxiliary vector names our vDSO and processor.
StartStack start_stack_build(StartStack original);
extern uint64_t start_stack_end, start_stack_vdso;

// glibc's loader compares every variable with each of its tunables. Its first instruction takes the
// address of the stack to read, and is given another, once the auxiliary vector is complete. It
// then starts the program with the true one.
void start_stack_shorten_for_loader(StartStack stack, uint64_t first_instruction);

// That instruction's address, or 0; and what it is to leave in rdi.
extern uint64_t start_stack_loader_entry, start_stack_for_loader;
