// Writes down what was translated, for the recorder to make sense of the
// counters. Everything here needs the lock, but rows may be read without it.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>

typedef uint32_t FunctionId;
typedef uint32_t CallId;
typedef uint32_t BlockId;

extern Journal *journal;
// Rows of counters have room for the session's events, of which translated code keeps some.
extern uint32_t journal_row_events, journal_events;
// These follow from the session's settings.
extern uint32_t journal_stack_limit, journal_node_words;
extern size_t journal_area_size;

static inline uint32_t journal_event_count(void) {
  return event_position(journal_row_events, EVENT_KIND_COUNT);
}

// Of an event's counter in the row that starts at `first`.
static inline Slot journal_event_slot(Slot first, EventKind event) {
  return first + event_position(journal_row_events, event) * sizeof(uint64_t);
}

static inline size_t journal_size(void) {
  return sizeof *journal + journal_area_size;
}

void journal_open(char *const *arguments);

// In a forked child: goes on in a copy, and lets go of the parent's.
void journal_fork(void);

// Forgets every row and slot.
void journal_restart(void);

bool journal_is_filling(void);

int journal_segment(void);

Slot journal_new_slots(uint32_t count);
FunctionId journal_add_function(JournalFunction function);
CallId journal_add_call(JournalCall call);

// Landings are written in order of address.
void journal_set_landing(CallId call, const uint8_t *landing);
CallId journal_call_landing_at(uint64_t landing);

BlockId journal_add_block(JournalBlock block, const uint8_t *instructions, uint32_t count);
void journal_add_exit(JournalExit exit);
void journal_add_system_call(JournalSystemCall call);
void journal_add_string_copy(JournalStringCopy copy);

// Returns the id of the first.
uint32_t journal_add_probes(const JournalProbe *probes, uint32_t count);
