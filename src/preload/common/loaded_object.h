// The tables of an object that the loader has mapped, for changing what its references lead to.
#pragma once
#include "base/processor.h"

#include <link.h>
#include <stdint.h>

typedef struct {
  const struct dl_phdr_info *info;
  uintptr_t tags[DT_JMPREL + 1];
  uintptr_t protected_start, protected_end; // What was made read-only after relocation.
} LoadedObject;

LoadedObject loaded_object_describe(const struct dl_phdr_info *info);
const void *loaded_object_table(const LoadedObject *object, int tag);

// PROT_NONE if the address is not in the object.
int loaded_object_protection(const struct dl_phdr_info *info, uintptr_t address);

// A place where the loader puts a symbol's address.
typedef struct {
  const LoadedObject *object;
  uint32_t type; // RELOCATION_OF_CALL, RELOCATION_OF_ADDRESS or RELOCATION_OF_VARIABLE.
  const Elf64_Sym *symbol;
  const char *name;
  void *target; // What it holds now.
} Reference;

// Returns what the reference should lead to, or null to leave it.
typedef void *Retarget(const Reference *reference, const void *context);
void loaded_object_retarget(const LoadedObject *object, Retarget *retarget, const void *context);
