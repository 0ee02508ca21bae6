// Reads the part of a stack that a copy lacks from the living thread, which may have moved on.
#pragma once
#include "base/map.h"
#include "base/vec.h"
#include "symbols/unwind/step.h"

typedef struct LiveBlock LiveBlock;

// Set `thread_id` and zero the rest.
typedef struct {
  uint32_t thread_id;
  uint64_t copy_start, visit;
  bool was_read; // Since live_stack_extend.
  Map by_address;
  VEC(LiveBlock *) blocks; // They stand in once the thread is gone.
} LiveStack;

// Lets `memory` reach beyond its copy.
void live_stack_extend(LiveStack *live, StackMemory *memory);

void live_stack_free(LiveStack *live);
