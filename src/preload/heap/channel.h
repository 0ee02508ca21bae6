// A thread's ring, from the writing end.
#pragma once
#include "preload/heap/protocol.h"

typedef struct {
  HeapSession *session;
  HeapRing *ring;
  uint64_t head, limit; // Events may start before the limit without a look at the tail.
} Channel;

// Returns false if no ring is to be had.
bool channel_open(Channel *channel, HeapSession *session, uint32_t process_id);

// Whether the recording goes on. It also notices that its recorder was killed.
bool channel_has_recorder(HeapSession *session);

// Returns false once the recorder is gone.
bool channel_await_room(Channel *channel);

// After this, two events fit.
static inline bool channel_make_room(Channel *channel) {
  return channel->head < channel->limit || channel_await_room(channel);
}

// The recorder holds later events of other threads back until channel_publish.
static inline uint64_t channel_stamp(Channel *channel) {
  atomic_store_explicit(&channel->ring->is_stamping, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  bool is_needed = atomic_load_explicit(&channel->session->has_many_rings, memory_order_relaxed);
  return is_needed ? heap_take_stamp(channel->session) : 0;
}

// Returns the body.
static inline uint64_t *channel_append(Channel *channel, uint64_t stamp, uint64_t word,
                                       size_t body_words) {
  uint64_t *event = &channel->ring->words[channel->head % HEAP_RING_WORDS];
  event[0] = stamp;
  event[1] = word;
  channel->head += HEAP_HEAD_WORDS + body_words;
  return event + HEAP_HEAD_WORDS;
}

static inline void channel_publish(Channel *channel) {
  atomic_store_explicit(&channel->ring->head, channel->head, memory_order_release);
  atomic_store_explicit(&channel->ring->is_stamping, false, memory_order_release);
}

// A whole event. Text past the longest body is left out.
void channel_send_text(Channel *channel, HeapEventKind kind, uint64_t value, const char *text,
                       size_t size);
