// From one frame to its caller's. This allocates nothing and takes no lock.
#pragma once
#include "symbols/unwind/frame_rule.h"

#include <string.h>

// A copy of the stack from `start` upward. `read`, if set, is asked for words outside it.
typedef struct {
  uint64_t start;
  const uint8_t *bytes;
  size_t size;
  bool (*read)(void *context, uint64_t address, void *word, size_t size);
  void *context;
} StackMemory;

typedef enum {
  UNWIND_GOES_ON,
  UNWIND_WHOLE,          // It reached the thread's entry.
  UNWIND_PAST_COPY,      // The stack goes on beyond what was copied.
  UNWIND_NO_BINARY,      // The code's file is missing, or is of another build.
  UNWIND_NO_RULE,        // The code has neither unwind data nor a frame pointer.
  UNWIND_LACKS_REGISTER, // A rule needs a register that was not recorded.
  UNWIND_ASTRAY,         // It led to no code, or down the stack.
  UNWIND_END_COUNT,
} UnwindEnd;

// A clause for a warning: "the stack was deeper than the part that was copied".
const char *unwind_end_reason(UnwindEnd end);

// Turns a frame's registers into its caller's. They are of no use after any other result than
// UNWIND_GOES_ON.
UnwindEnd unwind_step(Registers *registers, const FrameRule *rule, const StackMemory *stack);

static inline bool stack_memory_read(const StackMemory *stack, uint64_t address, size_t size,
                                     uint64_t *word) {
  uint64_t offset = address - stack->start;
  *word = 0;
  if (offset >= stack->size || stack->size - offset < size)
    return stack->read && stack->read(stack->context, address, word, size);
  if (size == sizeof(uint64_t))
    memcpy(word, stack->bytes + offset, sizeof(uint64_t));
  else
    memcpy(word, stack->bytes + offset, sizeof(uint32_t));
  return true;
}
