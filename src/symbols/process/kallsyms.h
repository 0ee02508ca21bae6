// The kernel's list of symbols: "ADDRESS TYPE NAME" on each line, and "[MODULE]" after a module's.
#pragma once
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t address;
  const char *name;
  const char *module; // With its brackets; empty for the kernel's own.
  bool is_code;
} KernelSymbol;

// Zeroed, it is empty.
typedef struct {
  char *text;
  VEC(KernelSymbol) symbols; // Sorted by address.
} Kallsyms;

// Returns false if the file cannot be read or hides its addresses.
bool kallsyms_read(Kallsyms *table, const char *path);
void kallsyms_free(Kallsyms *table);

// Returns the lowest address of code in `module`, or of `name` there if it is not null; else 0.
uint64_t kallsyms_address(const Kallsyms *table, const char *module, const char *name);

// Returns the function that holds `address`, or null. Unless `module` is null, it must be of that.
const KernelSymbol *kallsyms_find(const Kallsyms *table, const char *module, uint64_t address);
