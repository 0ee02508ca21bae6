// Reads the instructions of a block, and decides where it ends. Needs the lock.
#pragma once
#include "translator/cache/translate.h"
#include "translator/x86/decode.h"

enum { MOST_INSTRUCTIONS = 40, WINDOW_SIZE = 256 };

typedef struct {
  Place place;
  uint8_t bytes[WINDOW_SIZE + sizeof(uint64_t)];
  Instruction instructions[MOST_INSTRUCTIONS];
  uint32_t count;
  uint64_t end;
  uint32_t loop_exit; // How many instructions lead to the last jump back to the start, or 0.
  bool has_next_round, ends_in_round;
  bool meets_bad_code, loads_stack_pointer, falls_through;

  // Filled in while it is translated.
  BlockId id;
  uint8_t *loop_edge;
  Exit returned; // From the landing that ends the block, if one does.
} Draft;

void draft_read(Draft *draft, const BlockRequest *request);

// A call to the next instruction, unless a function starts there.
bool draft_is_call_for_address(const Draft *draft, const Instruction *instruction);
