// Decides, each time that a loop's tripwire trips, whether to take a note and when to trip again:
// after a twelfth more rounds where the loop is busy, and otherwise at three times the count. A
// note takes two trips in a row, of which the first sees where the loop was one round earlier.
#pragma once
#include "translator/cache/blocks.h"
#include "translator/guest/thread.h"

// A zeroed one is ready.
typedef struct {
  const Thread *thread; // These three as at the last trip.
  uint64_t count, total;
  uint64_t round_cost;    // 0 if unknown.
  uint64_t glanced_at;    // A count.
  uint64_t new_caller_at; // The count at which a caller was last seen for the first time.
  uint32_t callers;       // A bit for each, by its hash.
  Slot slot;
  bool is_first_of_two;
} Watch;

// The thread has counted the edge into `block`. Returns how many rounds are to pass until the next
// trip. Needs the lock, and may let go of it for a moment.
uint64_t watch_trip(Watch *watch, Thread *thread, Slot slot, BlockId block);
