// The shared memory through which the heap agent tells the recorder of every allocation.
//
// Each thread writes to a ring of its own, so threads share no lock. Stamps put the rings' events
// into one order: a free is stamped before the block is given back, and an allocation after it was
// got. An event is in the recorder's memory before the call returns, so no death loses it.
#pragma once
#include "preload/common/preloading.h"

#include <stdatomic.h>
#include <sys/user.h>
#include <x86intrin.h>

enum {
  HEAP_RING_COUNT = 1024,
  HEAP_RING_WORDS = 1 << 16,
  HEAP_KNOWN_STACKS = 1 << 12,
  HEAP_LONGEST_BODY = 1024, // In words. An event may run past the end of the ring.
  HEAP_HEAD_WORDS = 2,
  CACHE_LINE = 64,
};

// An event is its stamp, a word of kind and value, and a body.
typedef enum {
  HEAP_FREE,     // The value is the address.
  HEAP_ALLOCATE, // Likewise; the body is the size, and `extra` the number of a known stack.
  HEAP_FRAMES,   // Keeps that many outer frames of the thread's stack, and adds `extra` addresses.
  HEAP_STACK,    // The stack is known by the number `extra`. The value is true if it is cut short.
  HEAP_MAPPING,  // `extra` words hold a line of /proc/self/maps.
  HEAP_PROGRAM,  // `extra` words hold the command line. The value has HeapProgramFlags.
  HEAP_FORK,     // The value is the parent's process id.
  HEAP_ALIVE,
} HeapEventKind;

typedef enum { HEAP_IS_BYPASSED = 1 << 0 } HeapProgramFlag;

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

// The agent's function for a recorder that has loaded it into a running program. It takes the
// result of dlopen, the id of the shared memory, and the command line, and returns a
// HeapAttachResult.
#define HEAP_ATTACH_FUNCTION "quern_heap_attach"

typedef enum {
  HEAP_ATTACHED,
  HEAP_ALREADY_RECORDED,
  HEAP_CANNOT_JOIN,
  HEAP_ATTACH_RESULT_COUNT,
} HeapAttachResult;

typedef enum { RING_FREE, RING_CLAIMED, RING_OPEN } RingState;

typedef struct {
  uint32_t process_id, thread_id;
  _Alignas(CACHE_LINE) _Atomic uint64_t head; // Words written.
  atomic_bool is_stamping;                    // An event has its stamp, and is not written yet.
  _Alignas(CACHE_LINE) _Atomic uint64_t tail; // Words read.
  _Atomic uint32_t is_waiting;                // For room. A futex.
  _Alignas(CACHE_LINE) uint64_t words[HEAP_RING_WORDS + HEAP_HEAD_WORDS + HEAP_LONGEST_BODY];
} HeapRing;

typedef struct {
  Preloading preloading;
  uint32_t recorder_id;
  bool trusts_time_stamps; // The processors' counters agree. Otherwise stamps are counted.
  atomic_bool is_over;
  // While there is one ring its order is enough, and stamps are 0.
  atomic_bool has_many_rings;
  _Atomic uint32_t claim_count, ring_limit; // No ring from the limit on was ever claimed.
  _Atomic uint64_t lost_count;
  _Alignas(CACHE_LINE) _Atomic uint64_t stamp_count;
  _Alignas(CACHE_LINE) _Atomic uint32_t bell; // A futex on which the recorder sleeps.
  _Atomic uint32_t states[HEAP_RING_COUNT];
  _Alignas(PAGE_SIZE) HeapRing rings[HEAP_RING_COUNT];
} HeapSession;

static inline uint64_t heap_take_stamp(HeapSession *session) {
  unsigned processor;
  return session->trusts_time_stamps ? __rdtscp(&processor) : ++session->stamp_count;
}
