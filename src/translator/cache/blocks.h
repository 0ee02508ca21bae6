// Superblocks: translated runs of consecutive instructions, within one function.
//
// Nothing is counted on entering a block, only on leaving it. The edge that first
// finds a block is not counted either: the recorder works it out from the others,
// and the block takes over the instructions that are still to be added to the
// running total, as its potential. So a block can have just one uncounted way in.
// A root has no such edge and no potential; calls, returns and the translator
// enter only roots.
//
// Adding needs the lock. Signal handlers read without it.
#pragma once
#include "translator/cache/cache.h"
#include "translator/guest/functions.h"

typedef enum { STUB_NONE, STUB_CALLED, STUB_JUMPED, STUB_BINDING } StubKind;

// A linkage stub is translated anew for each instruction that goes through it,
// so that its last jump can be a call from there.
typedef struct {
  uint64_t site;
  uint8_t site_length;
  uint8_t kind;
} Stub;

typedef struct {
  uint64_t address;
  Stub stub;
  FunctionId function;
  BlockId finder; // Whose uncounted edge leads here, or 0.
  int32_t potential;
  CacheOffset code, prologue; // A call enters at the prologue, where there is one.
  uint16_t check_size;        // Of the code that compares the program's bytes.
  uint8_t instruction_count;
  // A short loop is translated once for each of a few rounds, of which only the last is counted.
  uint8_t round;
  uint8_t unrolled_at; // How many instructions lead to the jump to the next round, or 0.
  bool is_root : 1;
  bool falls_through : 1;
  bool loads_stack_pointer : 1;
  bool is_found_backwards : 1;
  bool is_stale : 1;
} Block;

// How one instruction was translated.
typedef struct {
  uint8_t size;
  uint8_t capture_size; // Of the stores for simulation that it starts with.
  uint8_t borrowed : 7; // A register whose value is in saved_scratch if this faults.
  bool is_copied : 1;   // It holds the program's instruction, and does not just stand for it.
} Translation;

void blocks_clear(void);

Block *block_get(BlockId id);
BlockId blocks_count(void);

// Returns the newest block that is not stale, or 0.
BlockId block_find(uint64_t address, FunctionId function);

// Blocks are added in the order of their code. Returns where to describe its instructions.
Translation *block_add(BlockId id, const Block *block);

// How much of the block's code comes before its first instruction.
uint32_t block_head_size(BlockId id);

// The program's address after `executed` of the block's instructions.
uint64_t block_address_after(BlockId id, uint32_t executed);

typedef struct {
  BlockId block;
  uint32_t executed;
  Register borrowed;
  bool is_whole;     // Between two instructions, with every register the program's.
  bool has_captured; // Whole, with the next instruction's captures made.
  bool is_copied;    // It may be at one of the program's own instructions, though not whole.
  bool is_checking;  // In the comparison, with rax, r11 and the flags saved.
} BlockPosition;

// Where in the program an address in the hot code is. Unless it is whole, the
// answer holds only for code that can fault.
BlockPosition block_position(const uint8_t *code);
