// Works out where a loop's next round will access memory, without running it. It follows the
// integer arithmetic that addresses are made of, into calls too, and guesses at branches that it
// cannot decide.
#pragma once
#include <stdint.h>

enum { MOST_GLANCED = 32 };

typedef struct {
  // Of the first accesses other than to a variable's fixed place. 0 where unknown.
  uint64_t addresses[MOST_GLANCED];
  uint32_t step_count;
} Glance;

// Reads the program's memory, so it must not have the lock, nor faults blocked.
Glance glance_at(uint64_t address, const uint64_t *registers, uint64_t round_cost);
