// Works out where the next few instructions will access memory, without running them. It follows
// the integer arithmetic that addresses are made of, and guesses at branches.
#pragma once
#include "translator/protocol_evidence.h"

typedef struct {
  uint64_t addresses[MOST_SIGHTINGS]; // Of the first accesses that use a register other than the
                                      // stack's. 0 where unknown.
} Glance;

// Roughly what one takes, in the units of notes_spend().
enum { GLANCE_WORK = 500 };

// Reads the program's memory, so it must not have the lock, nor faults blocked.
Glance glance_at(uint64_t address, const uint64_t *registers);
