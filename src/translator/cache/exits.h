// The ways out of translated code. Each starts as a jump to a stub that names it
// and leaves for the translator, which then usually links it for good.
#pragma once
#include "translator/cache/blocks.h"
#include "translator/guest/thread.h"

typedef uint32_t ExitId;

// Reasons to be in the translator that belong to no one block.
enum { EXIT_ID_START, EXIT_ID_CHANGED_RETURN, EXIT_ID_SIGNAL, FIRST_EXIT_ID };

typedef enum {
  EXIT_JUMP,
  EXIT_FALL_THROUGH,
  EXIT_CALL,          // With the return address pushed.
  EXIT_CHANGED_CODE,  // The block's bytes are no longer what was translated.
  EXIT_CALLEE,        // In the middle of a call, already counted.
  EXIT_RETURNED,      // After a landing: the call, whose id is the detail, is still to be counted.
  EXIT_INDIRECT_JUMP, // With the target in r11, and rax, r11 and the flags saved.
  EXIT_INDIRECT_CALL, // The same, with the return address pushed.
  EXIT_STRAY_RETURN,  // Counted, and past its pop, but not from the top frame. rax and flags saved.
  EXIT_WATCHED_CALL,  // To a watched function, with the return address pushed. Never linked.
  EXIT_WATCHED_JUMP,  // The same for a tail call.
  EXIT_REQUEST,       // After an instruction with which the program asks something of us.
  EXIT_TRIPWIRE,      // On a counted edge into the block, with nothing saved. Never linked.
  EXIT_SYSTEM_CALL,
  EXIT_BAD_CODE, // What follows could not be fetched, decoded or translated.
} ExitKind;

typedef struct {
  uint64_t target;
  BlockId block;
  CacheOffset displacement; // Of the jump to patch.
  _Atomic CacheOffset linked;
  uint32_t detail; // A callee's function, an indirect site, a tripwire, or a system call's slot.
  uint8_t executed;
  uint8_t kind;
  bool is_last; // The jump is unconditional, and nothing comes after it.
} Exit;

// Also writes the code that all exits share.
void exits_clear(void);

Exit *exit_get(ExitId id);

// These need the lock.
ExitId exit_add(Exit exit);

// Returns code in the cold part that leaves for the translator.
uint8_t *exit_stub(ExitId id);

// Adds an exit, and a jump to its stub at the end of `code`.
ExitId exit_jump(Code *code, Condition condition, Exit exit);

// Counts, in the translator, that a thread left a block for no block in particular.
void exit_count(Thread *thread, BlockId block, uint32_t executed);

// The slot that exit_count uses.
Slot exit_slot(BlockId block, uint32_t executed);

// How many instructions the running total lacks at the exit.
static inline int32_t exit_pending(const Exit *exit) {
  return block_get(exit->block)->potential + exit->executed;
}
