// What a recording notes for the findings, beside costs. The flags are stored in files.
#pragma once

typedef enum {
  PHASE_IS_FIRST = 1 << 0, // Of a series. The others follow it, in the order of the run.

  // Whether `scan` was seen, in this phase, within two of its lengths from where it was last seen.
  // With neither flag, that is unknown.
  PHASE_HAS_SAME_DATA = 1 << 1,
  PHASE_HAS_OTHER_DATA = 1 << 2,

  // What the instructions of `scan` do.
  SCAN_READS = 1 << 3,     // Elements, as opposed to variables.
  SCAN_WRITES = 1 << 4,    // Elements, or through a function that it calls.
  SCAN_COMPUTES = 1 << 5,  // It divides, multiplies, sums over pairs, or stores sums.
  SCAN_SEARCHES = 1 << 6,  // It only compares elements, until one matches or there is none left.
  SCAN_SEEKS_END = 1 << 7, // It only looks for a terminator.

  // The call seeks an end, and what it returns decides whether the loop around it goes on.
  PHASE_IS_OF_CONDITION = 1 << 8,
} PhaseFlag;

typedef enum { TRANSFER_IS_WRITE = 1 << 0 } TransferFlag;

enum { SMALL_TRANSFER_BYTES = 128 };
