// The blocks that one process marks with quern.h. Where a pool lies in a block of the allocator's,
// its *host*, the host lends them their bytes, so that no byte is live twice.
#pragma once
#include "preload/heap/protocol.h"
#include "record/heap/books.h"

typedef struct Pools Pools;

// `blocks` are the process's, which the pools borrow.
Pools *pools_new(HeapBooks *books, Blocks *blocks);

// With `are_abandoned`, the live blocks count as leaked by a process that has ended.
void pools_free(Pools *pools, bool are_abandoned);

void pools_apply(Pools *pools, ThreadId thread, PoolRequest request, const HeapPoolCall *call,
                 AccountId account);

// Tell of each of the allocator's blocks: after it has come, and before it goes. The second frees
// the blocks that lie in it.
void pools_add_host(Pools *pools, const Block *block);
void pools_remove_host(Pools *pools, const Block *block);
