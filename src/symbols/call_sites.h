// Finds the call instruction that a return address follows.
#pragma once
#include "symbols/binary.h"

typedef struct {
  uint64_t address; // Or of its last byte, where its start cannot be told; 0 if there is no call.
  uint64_t callee;  // Of a direct x86 call; otherwise 0.
} CallSite;

CallSite call_site_before(Binary *binary, uint64_t return_address);

// Returns the start of the x86-64 instruction that holds `address`; in other code, the address.
uint64_t instruction_holding(Binary *binary, uint64_t address);
