// Turns the stacks that a thread tells of into accounts of the ledger.
#pragma once
#include "formats/heap/ledger.h"
#include "symbols/process/symbolizer.h"

#define HEAP_AGENT_FILE "libexec/quern/heap.so"

// Set the first four and zero the rest.
typedef struct {
  Profile *profile;
  StackRows *rows;
  Symbolizer *symbolizer;
  HeapLedger *ledger;
  VEC(uint8_t) roles; // By function.
  bool has_cut_stacks;
} AllocationSites;

typedef struct TrailStep TrailStep;

// The stack that a thread last told of, outermost first.
typedef VEC(TrailStep) AllocationTrail;

void allocation_sites_extend(AllocationSites *sites, AllocationTrail *trail, uint32_t process_id,
                             uint64_t return_address);

AccountId allocation_sites_account(AllocationSites *sites, const AllocationTrail *trail,
                                   ThreadId thread, bool is_cut_short);

// For an account whose innermost frame turns out to be a pool's, and so no site.
void allocation_sites_note_pool(AllocationSites *sites, AccountId account);
