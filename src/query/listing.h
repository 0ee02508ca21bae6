// A scope's machine code, instruction by instruction, with its jumps and calls.
#pragma once
#include "query/scope.h"

typedef struct {
  Str text;
  uint32_t size;
  uint64_t branch_target; // Of a direct jump or call; otherwise 0.
} Decoded;

// Decodes one instruction of a function, into text that outlives the listing. Returns false if
// the code is not to be had. The host does this, since the queries know no instruction set.
typedef bool Decoder(void *context, FunctionId function, uint64_t address, Decoded *decoded);

typedef struct {
  uint64_t to;
  int64_t taken;
  int64_t executed; // 0 for a jump that is not conditional.
} ListedJump;

typedef struct {
  FunctionId function;
  uint64_t address;
  Decoded code; // Empty if it could not be decoded.
  bool ran;     // The rest is only known if so.
  Frame own;    // The scope's line that it belongs to.
  Frame innermost;
  const int64_t *self, *inclusive;
  uint8_t estimates;
  bool is_conditional_jump, is_jump_target;
  RowList calls;
  ListedJump *jumps; // Most taken first.
  size_t jump_count;
} Instruction;

typedef struct {
  Instruction *items; // By function and address. Short runs with no cost are included.
  size_t count;
} Listing;

// The listing is empty if the profile has no addresses.
Listing listing_new(Arena *arena, const Scope *scope, Decoder *decode, void *context);
