// Translates blocks, at the end of the hot code. Needs the lock.
#pragma once
#include "translator/cache/exits.h"

// What the edge that wants a block knows of it.
typedef struct {
  uint64_t address;
  FunctionId function;
  Stub stub;
  int32_t potential;
  uint8_t round;
  Exit found_by; // Has no block for a root.
  bool is_called;
  bool follows_edge; // The code before it runs into it.
} BlockRequest;

BlockId translate_block(BlockRequest request);

// Returns a root block, with a prologue if `is_called`, translating one if there is none.
BlockId translate_root(uint64_t address, FunctionId function, bool is_called);
