// One thread's counters and shadow stack, read against the journal.
//
// Only ways out of blocks are counted. The uncounted edge into a block was taken as
// often as the block was left, less its counted entries.
#pragma once
#include "base/map.h"
#include "base/vec.h"
#include "record/count/events.h"

#include <stdbool.h>

typedef struct {
  const JournalCall *call;
  const Frame *frame;
  int64_t total_at_start;
} OpenCall;

typedef struct {
  const Journal *journal;
  const ThreadArea *area;
  // The program could scribble on the journal, so every id is checked against these.
  uint32_t function_count, call_count, block_count, exit_count;
  bool is_damaged;
  int64_t *exit_counts;
  const Frame *top, *bottom; // Of the shadow stack. The second is past its end.
  VEC(OpenCall) open_calls;  // Outermost first.
  Map deferred;              // How many open frames each slot has yet to count.
  int64_t pending;           // What the open calls have yet to add to the running total.
} Counters;

Counters counters_read(const Journal *journal, const ThreadArea *area);
void counters_free(Counters *counters);

// Returns `id` if it is below `count`. Otherwise notes the damage, and returns 0.
static inline uint32_t counters_check(Counters *counters, uint64_t id, uint64_t count) {
  counters->is_damaged |= id >= count;
  return id < count ? (uint32_t)id : 0;
}

// The profile's event for a kind that the journal names.
static inline EventId counters_column(Counters *counters, uint32_t events, uint8_t kind) {
  bool is_on = kind < EVENT_KIND_COUNT && events >> kind & 1;
  counters->is_damaged |= !is_on;
  return is_on ? events_column(events, kind) : 0;
}

static inline int64_t counters_get(Counters *counters, Slot slot) {
  const int64_t *words = (const int64_t *)counters->area;
  return words[counters_check(counters, slot, AREA_SLOTS_END) / sizeof *words];
}

// Includes the open calls that would have counted on their return.
int64_t counters_get_with_deferred(Counters *counters, Slot slot);
