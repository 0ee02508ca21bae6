// A thread's ring, from the writing end. The translator uses this too.
#pragma once
#include "preload/heap/protocol.h"

typedef struct {
  HeapSession *session;
  HeapRing *ring;
  uint64_t head, limit; // Events may start before the limit without a look at the tail.
} Outlet;

// Gives back the addresses of the rings, which are then mapped as they are claimed. Otherwise they
// would count against the program's limits on memory, and mlockall would fill them in.
void outlet_unmap_rings(HeapSession *session);

// Returns false if no ring is to be had.
bool outlet_open(Outlet *outlet, HeapSession *session, uint32_t process_id);

// Whether the recording goes on. It also notices that its recorder was killed.
bool outlet_has_recorder(HeapSession *session);

// Returns false once the recorder is gone.
bool outlet_await_room(Outlet *outlet);

// After this, two events fit.
static inline bool outlet_make_room(Outlet *outlet) {
  return outlet->head < outlet->limit || outlet_await_room(outlet);
}

// The recorder holds later events of other threads back until outlet_publish.
static inline uint64_t outlet_stamp(Outlet *outlet) {
  atomic_store_explicit(&outlet->ring->is_stamping, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  bool is_needed = atomic_load_explicit(&outlet->session->has_many_rings, memory_order_relaxed);
  return is_needed ? heap_take_stamp(outlet->session) : 0;
}

// Returns the body.
static inline uint64_t *outlet_append(Outlet *outlet, uint64_t stamp, uint64_t word,
                                      size_t body_words) {
  uint64_t *event = &outlet->ring->words[outlet->head % HEAP_RING_WORDS];
  event[0] = stamp;
  event[1] = word;
  outlet->head += HEAP_HEAD_WORDS + body_words;
  return event + HEAP_HEAD_WORDS;
}

static inline void outlet_publish(Outlet *outlet) {
  atomic_store_explicit(&outlet->ring->head, outlet->head, memory_order_release);
  atomic_store_explicit(&outlet->ring->is_stamping, false, memory_order_release);
}

// A whole event. Text past the longest body is left out.
void outlet_send_text(Outlet *outlet, HeapEventKind kind, uint64_t value, const char *text,
                      size_t size);

// Likewise. The body is as long as that kind's must be.
void outlet_send(Outlet *outlet, uint64_t word, const void *body);

// Return addresses, outermost first, each `stride` bytes after the last.
typedef struct {
  const uintptr_t *first;
  size_t stride, count;
  bool is_cut_short;
} ToldStack;

// Makes the stack known by `number`. The recorder has its first `kept` frames already.
void outlet_send_stack(Outlet *outlet, ToldStack stack, size_t kept, uint32_t number);

// Of a return address and those further out, which have `hash`.
static inline uint64_t outlet_hash_frame(uint64_t hash, uintptr_t address) {
  hash = (hash ^ address) * UINT64_C(0x9fb21c651e98df25);
  return hash ^ hash >> (CHAR_BIT * sizeof hash / 2);
}
