// What a shortcut tells of itself. It is a row of steps, any of which it may leave to C.
#pragma once
#include "translator/simulation/probes.h"

typedef enum {
  STEP_FETCH,      // One lookup, of an instruction's last byte.
  STEP_ACCESS,     // One lookup, of an access's first byte.
  STEP_ACCESS_END, // The one after it, of a wide access's last byte.
  STEP_PROBES,     // Any number of probes.
} StepKind;

// The first three kinds have one probe, and repeat what a miss needs of it. They are used only if
// every level's lines have this size.
enum { USUAL_LINE_BITS = 6 };

typedef struct {
  uint16_t end;        // Of its code, from the shortcut's start.
  uint16_t counters;   // From the block's first, in bytes.
  uint8_t first_probe; // Among the block's.
  uint8_t kind, size;
  union {
    uint8_t offset;     // Of a fetch, from the block's address.
    uint8_t probe_kind; // Of an access.
    uint8_t probe_count;
  };
} Step;

typedef struct {
  uint64_t address;
  int32_t start; // Of its code, from here.
  uint32_t first_probe;
  Slot counters;
  uint8_t executed;
  bool has_target; // It is in r11, and the program's r11 is saved.
  // rcx and rdx are saved, and rdx is the clock plus a tick for each step before. Otherwise there
  // is one step.
  bool has_borrowed;
  Step steps[];
} Steps;

typedef struct {
  const uint8_t *code;
  uint64_t rdx;
} Resumption;

static inline Resumption steps_resume(const Steps *steps, const Step *step, uint64_t rdx) {
  return (Resumption){(const uint8_t *)steps + steps->start + step->end, rdx};
}
