#include "preload/heap/channel.h"

#include "preload/common/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <time.h>

enum {
  SPARE_WORDS = 2 * (HEAP_HEAD_WORDS + HEAP_LONGEST_BODY),
  PATIENCE_NS = 100000000,
  PAUSE_NS = 1000000,
  CLAIM_ATTEMPTS = 20,
};

static void ring_bell(HeapSession *session) {
  session->bell++;
  SYSTEM_CALL(SYS_futex, WORD(&session->bell), FUTEX_WAKE, 1);
}

bool channel_has_recorder(HeapSession *session) {
  if (SYSTEM_CALL(SYS_kill, session->recorder_id, 0) == -ESRCH)
    session->is_over = true;
  return !session->is_over;
}

static bool claim(Channel *channel, HeapSession *session, uint32_t process_id, uint32_t index) {
  if (session->states[index] != RING_FREE ||
      !atomic_compare_exchange_strong(&session->states[index], &(uint32_t){RING_FREE},
                                      RING_CLAIMED))
    return false;
  HeapRing *ring = &session->rings[index];
  ring->process_id = process_id;
  ring->thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0);
  *channel = (Channel){session, .ring = ring};
  if (++session->claim_count > 1)
    session->has_many_rings = true;
  for (uint32_t limit = session->ring_limit;
       limit <= index && !atomic_compare_exchange_weak(&session->ring_limit, &limit, index + 1);)
    continue;
  session->states[index] = RING_OPEN;
  return true;
}

// The recorder frees the rings of threads that have ended.
bool channel_open(Channel *channel, HeapSession *session, uint32_t process_id) {
  for (int attempt = 0; attempt < CLAIM_ATTEMPTS && !session->is_over; attempt++) {
    for (uint32_t index = 0; index < HEAP_RING_COUNT; index++)
      if (claim(channel, session, process_id, index))
        return true;
    ring_bell(session);
    SYSTEM_CALL(SYS_nanosleep, WORD(&(struct timespec){.tv_nsec = PAUSE_NS}));
  }
  return false;
}

// A sleeping recorder is woken when the ring is half full, so that the thread need not wait.
bool channel_await_room(Channel *channel) {
  HeapSession *session = channel->session;
  HeapRing *ring = channel->ring;
  for (bool has_waited = false; !session->is_over; has_waited = true) {
    uint64_t tail = ring->tail, half = tail + HEAP_RING_WORDS / 2;
    uint64_t full = tail + HEAP_RING_WORDS - SPARE_WORDS;
    channel->limit = channel->head < half ? half : full;
    if (channel->head >= half)
      ring_bell(session);
    if (channel->head < full)
      return true;
    if (has_waited && !channel_has_recorder(session))
      break;
    ring->is_waiting = true;
    if (ring->tail == tail)
      SYSTEM_CALL(SYS_futex, WORD(&ring->is_waiting), FUTEX_WAIT, true,
                  WORD(&(struct timespec){.tv_nsec = PATIENCE_NS}));
  }
  return false;
}

void channel_send_text(Channel *channel, HeapEventKind kind, uint64_t value, const char *text,
                       size_t size) {
  if (!channel_make_room(channel))
    return;
  size = size < HEAP_LONGEST_BODY * sizeof(uint64_t) ? size : HEAP_LONGEST_BODY * sizeof(uint64_t);
  size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  uint64_t *body =
      channel_append(channel, channel_stamp(channel), heap_pack(kind, words, value), words);
  if (words) {
    body[words - 1] = 0;
    memcpy(body, text, size);
  }
  channel_publish(channel);
}
