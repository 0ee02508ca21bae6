// Finds the call instruction that a return address follows.
#pragma once
#include "symbols/binary.h"

// Returns the address of the instruction that ends at `return_address`, or that of its last byte
// where this cannot be told.
uint64_t call_site_before(Binary *binary, uint64_t return_address);

// Whether an x86 call with a 32-bit displacement ends at `return_address`, and where it leads.
bool call_site_is_direct(const ElfFile *file, uint64_t return_address, uint64_t *target);

// Whether the bytes before `return_address` could be an x86 call through a register or memory.
bool call_site_may_be_indirect(const ElfFile *file, uint64_t return_address);
