// From one frame to its caller's. This allocates nothing and takes no lock.
#pragma once
#include "symbols/unwind/registers.h"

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
