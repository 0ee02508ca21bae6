// How to get from a return address to the next, read from .eh_frame within the process. At a call
// nearly every frame lies at a fixed distance from the stack pointer or the frame pointer.
#pragma once
#include <stdint.h>

typedef enum {
  STEP_FROM_STACK,      // The frame address is the stack pointer plus `size`.
  STEP_FROM_POINTER,    // It is the frame pointer plus `size`.
  STEP_THROUGH_POINTER, // It is stored there, and the frame pointer where it points itself.
  STEP_OVER_SIGNAL,
  STEP_BY_GUESS, // There is no unwind data.
  STEP_NONE,     // This is the thread's entry.
  STEP_UNKNOWN,
} StepKind;

typedef struct {
  int32_t size : 29;
  uint32_t kind : 3;
  // Where these are saved, in words from the frame address. A frame pointer that is kept has 0.
  int16_t pointer_word, return_word;
} Step;

// `header` is the object's PT_GNU_EH_FRAME, or null.
Step frame_rules_find(const void *header, uintptr_t address);
