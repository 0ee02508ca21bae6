// How to find the caller's registers at one instruction: a row of DWARF's call frame table,
// without the registers that keep their values.
#pragma once
#include "symbols/unwind/registers.h"

#include <elfutils/libdw.h>

typedef enum {
  RECIPE_AT_FRAME,      // It is stored at the frame address plus `offset`.
  RECIPE_FRAME,         // It is the frame address plus `offset`.
  RECIPE_REGISTER,      // It is register `base` plus `offset`.
  RECIPE_AT_EXPRESSION, // It is stored at the address that `operations` give.
  RECIPE_EXPRESSION,
  RECIPE_UNDEFINED,
} RecipeKind;

// It has no padding, so that equal rules have equal bytes.
typedef struct {
  const Dwarf_Op *operations;
  int32_t offset;
  uint8_t kind, target, base, operation_count;
} Recipe;

typedef enum {
  RULE_IS_SIGNAL_FRAME = 1 << 0, // The caller was interrupted, and made no call.
  RULE_IS_GUESS = 1 << 1,        // It trusts the frame pointer, for want of unwind data.
} RuleFlag;

typedef struct {
  const Machine *machine;
  Recipe frame_address;  // The stack pointer before the call.
  Recipe return_address; // Undefined in the outermost frame.
  uint32_t flags, saved_count;
  Recipe saved[];
} FrameRule;
