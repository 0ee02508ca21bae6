// Books the blocks of all processes as they come and go, with their ages and their regrowth.
#pragma once
#include "record/heap/blocks.h"
#include "record/heap/sites.h"

// For whoever follows each process's heap by itself. The blocks of pools are not told.
typedef struct {
  void *context;
  void (*began)(void *context, PartId part, bool is_fork);
  // Either block may be null; a `realloc` has both.
  void (*changed)(void *context, const AllocationSites *sites, const Block *freed,
                  const Block *made);
  // If it is set, the translator runs all programs, and tells of each thread's instructions and
  // stack.
  void (*progressed)(void *context, const AllocationSites *sites, ThreadId thread,
                     int64_t instructions, int64_t stack_bytes);
} HeapObserver;

typedef struct {
  uint32_t allocation_count;
  Block latest;   // Its last allocation, until it next frees anything.
  Block replaced; // What the `realloc` that is under way has freed.
} ThreadBooks;

// The serials of two blocks, the latest last.
typedef struct {
  uint32_t serials[2];
} LastTwo;

// Set the first two and zero the rest.
typedef struct {
  AllocationSites sites;
  const HeapObserver *observer; // May be null.
  VEC(ThreadBooks) threads;
  VEC(LastTwo) last_blocks; // By account.
  uint64_t unseen_frees;
  bool is_damaged; // The program wrote over the rings.
} HeapBooks;

// These two are for any block. The first returns the block as it must be kept for the second.
Block heap_books_open(HeapBooks *books, ThreadId thread, uint64_t address, int64_t size,
                      AccountId account);
void heap_books_close(HeapBooks *books, const Block *block);

// After those, for the allocator's blocks. `is_replaced` says that `realloc` will give a new one.
void heap_books_note_allocation(HeapBooks *books, ThreadId thread, const Block *block);
void heap_books_note_free(HeapBooks *books, ThreadId thread, const Block *block, bool is_replaced);
