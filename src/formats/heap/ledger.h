// Follows a program's allocations and frees, in one pass and with a constant cost for each, to the
// heap's events by stack and the heap over time.
#pragma once
#include "formats/heap/history.h"
#include "formats/stack_rows.h"

typedef struct HeapLedger HeapLedger;
typedef uint32_t AccountId;

// A block's age is the number of allocations that its thread made while it was live.
enum { SHORT_LIFE_AGE = 1 << AGE_RANK_BITS };

// The profile must have no costs, and the ledger adds all of its events. All threads share one
// heap, whose moments are the first part's. Unless it `knows_ages`, any age but 0 means "older".
HeapLedger *heap_ledger_new(Profile *profile, StackRows *rows, bool knows_ages);
void heap_ledger_free(HeapLedger *ledger);

// The account of the stack that allocates at `place`. `own_site` is where the innermost of the
// user's own frames stands, or LOCATION_UNKNOWN.
AccountId heap_ledger_account(HeapLedger *ledger, ThreadId thread, StackPlace place,
                              LocationId own_site);

// Gives an account another `own_site`.
void heap_ledger_move_account(HeapLedger *ledger, AccountId id, LocationId own_site);

// Fails if the sum of all sizes overflows.
bool heap_ledger_allocate(HeapLedger *ledger, AccountId id, int64_t size, Error *error);

// The block must be live.
void heap_ledger_release(HeapLedger *ledger, AccountId id, int64_t size, uint32_t age);

// Notes that the account's latest block has taken the place of a smaller one.
void heap_ledger_outgrow(HeapLedger *ledger, AccountId id, int64_t old_size);

// Takes bytes out of a live block, just before they are allocated again from a pool within it; or
// if negative gives them back, just before their release. Of equal peaks, that with most lent
// counts.
void heap_ledger_lend(HeapLedger *ledger, AccountId id, int64_t bytes);

// For a live block whose process has ended: it is leaked, but no part of a later peak.
void heap_ledger_abandon(HeapLedger *ledger, AccountId id, int64_t size);

// Time never goes back. The second also offers a moment to the heap's history.
void heap_ledger_pass_time(HeapLedger *ledger, int64_t time_ns);
void heap_ledger_set_time(HeapLedger *ledger, int64_t time_ns);
void heap_ledger_set_resident(HeapLedger *ledger, int64_t bytes);
void heap_ledger_add_mapped(HeapLedger *ledger, int64_t bytes);

typedef enum {
  HEAP_ALLOCATIONS,
  HEAP_ALLOCATED_BYTES,
  HEAP_PEAK_BYTES,
  HEAP_LEAKED_BYTES,
  HEAP_TEMPORARY,
  HEAP_SHORT_LIVED,
  HEAP_EVENT_COUNT,
} HeapEvent;

// Adds the events, with those ids, the moments and the groups of blocks. It finishes `rows`.
bool heap_ledger_finish(HeapLedger *ledger, Error *error);
