// The shared memory through which the heap agent, or the translator, tells the recorder of every
// allocation.
//
// Each thread writes to a ring of its own, so threads share no lock. Stamps put the rings' events
// into one order: a free is stamped before the block is given back, and an allocation after it was
// got. An event is in the recorder's memory before the call returns, so no death loses it.
#pragma once
#include "base/processor.h"
#include "preload/common/preloading.h"

#include <stdatomic.h>

enum {
  HEAP_RING_COUNT = 1024,
  HEAP_RING_WORDS = 1 << 16,
  HEAP_KNOWN_STACKS = 1 << 12,
  HEAP_LONGEST_BODY = 1024, // In words. An event may run past the end of the ring.
  HEAP_HEAD_WORDS = 2,
  HEAP_CACHE_LINE = 64,
};

// An event is its stamp, a word of kind, `extra` and value, and a body.
typedef enum {
  HEAP_FREE, // The value is the address. `extra` is 1 if `realloc` will give a new block for it.
  HEAP_ALLOCATE, // Likewise; the body is the size, and `extra` the number of a known stack.
  HEAP_POOL,     // The value is a PoolRequest, `extra` as above, and the body a HeapPoolCall.
  HEAP_MAP,      // The value is a HeapMapKind, and the body a HeapMapCall.
  HEAP_PROGRESS, // Instructions since the thread last said, and as the body the size of its stack.
  HEAP_STACK,    // The stack is known by the number `extra`. The value is true if it is cut short.
  // The body of these is `extra` words.
  HEAP_FRAMES,  // Keeps that many outer frames of the thread's stack, and adds these addresses.
  HEAP_CODE,    // A line of /proc/self/maps.
  HEAP_PROGRAM, // The command line. The value has HeapProgramFlags, and the parent's process id.
  HEAP_FORK,    // The value is the parent's process id.
  HEAP_ALIVE,
} HeapEventKind;

typedef enum { HEAP_IS_BYPASSED = 1 << 0, HEAP_LACKS_ALLOCATOR = 1 << 1 } HeapProgramFlag;
enum { HEAP_PARENT_SHIFT = 8 };

// As released in quern.h: these never change. The request is added to the mark.
#define POOL_MARK UINT64_C(0x51524e504f4f4c00)
typedef enum { POOL_NO_REQUEST, POOL_ALLOCATED, POOL_FREED, POOL_EMPTIED } PoolRequest;

// By the first two arguments of `free`.
static inline PoolRequest heap_pool_request(uint64_t block, uint64_t mark) {
  return !block && mark - POOL_MARK <= POOL_EMPTIED ? (PoolRequest)(mark - POOL_MARK)
                                                    : POOL_NO_REQUEST;
}

typedef struct {
  uint64_t pool, block, size;
} HeapPoolCall;

typedef enum { MAP_IS_GONE, MAP_IS_ANONYMOUS, MAP_IS_MOVED } HeapMapKind;

// What a range of addresses now holds. The old one is for MAP_IS_MOVED.
typedef struct {
  uint64_t start, size, old_start, old_size;
} HeapMapCall;

enum {
  HEAP_KIND_BITS = 4,
  HEAP_EXTRA_BITS = 12,
  HEAP_VALUE_SHIFT = HEAP_KIND_BITS + HEAP_EXTRA_BITS
};

static inline uint64_t heap_pack(HeapEventKind kind, uint64_t extra, uint64_t value) {
  return kind | extra << HEAP_KIND_BITS | value << HEAP_VALUE_SHIFT;
}

static inline HeapEventKind heap_kind(uint64_t word) {
  return word % (1 << HEAP_KIND_BITS);
}

static inline uint32_t heap_extra(uint64_t word) {
  return (word >> HEAP_KIND_BITS) % (1 << HEAP_EXTRA_BITS);
}

static inline size_t heap_body_words(uint64_t word) {
  static const uint8_t FIXED[HEAP_FRAMES] = {[HEAP_ALLOCATE] = 1,
                                             [HEAP_POOL] = sizeof(HeapPoolCall) / sizeof word,
                                             [HEAP_MAP] = sizeof(HeapMapCall) / sizeof word,
                                             [HEAP_PROGRESS] = 1};
  return heap_kind(word) < HEAP_FRAMES ? FIXED[heap_kind(word)] : heap_extra(word);
}

// The agent's function for a recorder that has loaded it into a running program. It takes the
// id of the shared memory and the command line, and returns a HeapAttachResult.
#define HEAP_ATTACH_FUNCTION "quern_heap_attach"

typedef enum {
  HEAP_ATTACHED,
  HEAP_ALREADY_RECORDED,
  HEAP_CANNOT_JOIN,
  HEAP_ATTACH_RESULT_COUNT,
} HeapAttachResult;

typedef enum { RING_FREE, RING_CLAIMED, RING_OPEN } RingState;

typedef struct {
  _Alignas(LARGEST_PAGE) uint32_t process_id;
  uint32_t thread_id;
  _Alignas(HEAP_CACHE_LINE) _Atomic uint64_t head; // Words written.
  atomic_bool is_stamping; // An event has its stamp, and is not written yet.
  _Alignas(HEAP_CACHE_LINE) _Atomic uint64_t tail; // Words read.
  _Atomic uint32_t is_waiting;                     // For room. A futex.
  _Alignas(HEAP_CACHE_LINE) uint64_t words[HEAP_RING_WORDS + HEAP_HEAD_WORDS + HEAP_LONGEST_BODY];
} HeapRing;

// For the programs that the agent cannot follow.
typedef struct {
  int session_id; // -1 if there is none.
  char path[PATH_MAX];
} HeapTranslator;

typedef struct {
  Preloading preloading;
  HeapTranslator translator;
  bool wants_progress;
  _Atomic uint32_t unseen_count; // Programs that neither could follow,
  char first_unseen[NAME_MAX];   // and the name of one.
  uint32_t recorder_id;
  bool trusts_time_stamps; // The processors' counters agree. Otherwise stamps are counted.
  atomic_bool is_over;
  // While there is one ring its order is enough, and stamps are 0.
  atomic_bool has_many_rings;
  _Atomic uint32_t claim_count, ring_limit; // No ring from the limit on was ever claimed.
  _Atomic uint64_t lost_count;
  _Alignas(HEAP_CACHE_LINE) _Atomic uint64_t stamp_count;
  _Alignas(HEAP_CACHE_LINE) _Atomic uint32_t bell; // A futex on which the recorder sleeps.
  _Atomic uint32_t states[HEAP_RING_COUNT];
  _Alignas(LARGEST_PAGE) HeapRing rings[HEAP_RING_COUNT];
} HeapSession;

static inline uint64_t heap_take_stamp(HeapSession *session) {
  return session->trusts_time_stamps ? processor_time_stamp() : ++session->stamp_count;
}
