// The heap over time, and its blocks by stack. Profile holds these rows, so include
// model/profile.h.
//
// Whoever fills them thins the moments out as a run goes on, and lists only the larger stacks of a
// detailed one, so their size does not follow the length of the run.
#pragma once
#include <stdint.h>

typedef uint32_t MomentId;

typedef enum {
  HEAP_CLOCK_NS,
  HEAP_CLOCK_INSTRUCTIONS,
  HEAP_CLOCK_BYTES, // Allocated and freed.
  HEAP_CLOCK_COUNT,
} HeapClock;

typedef enum {
  MOMENT_IS_PEAK = 1 << 0,     // The one that `peak_bytes` describes.
  MOMENT_IS_DETAILED = 1 << 1, // Its holdings are known.
} MomentFlag;

// A part's memory at one time. A part's moments are adjacent, in order of time, and on one clock.
// A figure that is 0 in all of them is unknown.
typedef struct {
  int64_t time; // Since the part began.
  int64_t live_bytes;
  int64_t overhead_bytes; // What the allocator adds to the live blocks.
  int64_t stack_bytes, resident_bytes;
  int64_t mapped_bytes,
      most_mapped_bytes;            // Anonymous mappings of the program's own: now, and so far.
  int64_t allocations, temporaries; // So far.
  int64_t suppressed_bytes;         // At the end: the leaks that are known and harmless.
  uint32_t part;
  uint32_t clock, flags;
} Moment;

// What one stack held at a detailed moment. Rows are in the order of their moments. What a moment's
// rows leave of its live bytes was held by stacks too small to list. Small stacks may also
// be added up under one that has only their user's innermost frame and their allocating one.
typedef struct {
  int64_t bytes;
  MomentId moment;
  uint32_t thread, stack, location; // As in a StackCost.
} Holding;

// A group's `amount` is the bytes of its blocks, unless it says otherwise here.
typedef enum {
  BLOCKS_OF_SIZE,    // Of up to 2^rank bytes, and too large for the rank before.
  BLOCKS_OF_AGE,     // Likewise, freed within 8^rank allocations of their thread. No amount.
  BLOCKS_LEAKED,     // Never freed.
  BLOCKS_SUPPRESSED, // The leaked ones that are known and harmless.
  BLOCKS_OUTGROWN,   // Those whose place a larger block from this stack took.
  BLOCKS_LIVE_TIME,  // No count. The amount is the microseconds that each was live, added up.
  BLOCK_KIND_COUNT,  // Kinds from here on are a later release's, and are passed over.
} BlockKind;

// Rank 0 of the ages is for none at all, so those are the temporaries.
enum { BLOCK_RANK_COUNT = 64, AGE_RANK_BITS = 3, AGE_RANK_COUNT = 12 };

// Some of the blocks that one stack allocated.
typedef struct {
  int64_t count, amount;
  uint32_t thread, stack, location; // As in a StackCost.
  uint32_t kind, rank;
} BlockGroup;
