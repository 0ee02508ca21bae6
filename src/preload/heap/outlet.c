#include "preload/heap/outlet.h"

#include "base/processor.h"
#include "preload/common/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
  SPARE_WORDS = 2 * (HEAP_HEAD_WORDS + HEAP_LONGEST_BODY),
  PATIENCE_NS = 100000000,
  PAUSE_NS = 1000000,
  CLAIM_ATTEMPTS = 20,
};

// A ring is mapped with the first page of the next, from which that can be mapped in its turn.
enum { RING_SPAN = sizeof(HeapRing) + LARGEST_PAGE };

static _Atomic(HeapRing *)
    mapped_rings[HEAP_RING_COUNT]; // All null if the whole session is mapped.

void outlet_unmap_rings(HeapSession *session) {
  mapped_rings[0] = session->rings;
  SYSTEM_CALL(SYS_munmap, WORD(session->rings) + RING_SPAN, sizeof session->rings - RING_SPAN);
}

// An old size of 0 asks for a second mapping of the same pages. Returns null on failure.
static HeapRing *map_ring(HeapSession *session, uint32_t index) {
  if (!mapped_rings[0])
    return &session->rings[index];
  uint32_t known = index;
  while (!mapped_rings[known])
    known--;
  HeapRing *ring = mapped_rings[known];
  for (uint32_t at = known; ring && at < index; at++) {
    long next = SYSTEM_CALL(SYS_mremap, WORD(ring + 1), 0, RING_SPAN, MREMAP_MAYMOVE);
    if (at > known)
      SYSTEM_CALL(SYS_munmap, WORD(ring), RING_SPAN);
    ring = next < 0 ? NULL : (HeapRing *)next;
  }
  if (ring)
    mapped_rings[index] = ring;
  return ring;
}

static void ring_bell(HeapSession *session) {
  session->bell++;
  SYSTEM_CALL(SYS_futex, WORD(&session->bell), FUTEX_WAKE, 1);
}

bool outlet_has_recorder(HeapSession *session) {
  if (SYSTEM_CALL(SYS_kill, session->recorder_id, 0) == -ESRCH)
    session->is_over = true;
  return !session->is_over;
}

static bool claim(Outlet *outlet, HeapSession *session, uint32_t process_id, uint32_t index) {
  if (session->states[index] != RING_FREE ||
      !atomic_compare_exchange_strong(&session->states[index], &(uint32_t){RING_FREE},
                                      RING_CLAIMED))
    return false;
  HeapRing *ring = map_ring(session, index);
  if (!ring) {
    session->states[index] = RING_FREE;
    return false;
  }
  ring->process_id = process_id;
  ring->thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0);
  *outlet = (Outlet){session, .ring = ring};
  if (++session->claim_count > 1)
    session->has_many_rings = true;
  for (uint32_t limit = session->ring_limit;
       limit <= index && !atomic_compare_exchange_weak(&session->ring_limit, &limit, index + 1);)
    continue;
  session->states[index] = RING_OPEN;
  return true;
}

// The recorder frees the rings of threads that have ended.
bool outlet_open(Outlet *outlet, HeapSession *session, uint32_t process_id) {
  for (int attempt = 0; attempt < CLAIM_ATTEMPTS && !session->is_over; attempt++) {
    for (uint32_t index = 0; index < HEAP_RING_COUNT; index++)
      if (claim(outlet, session, process_id, index))
        return true;
    ring_bell(session);
    SYSTEM_CALL(SYS_nanosleep, WORD(&(struct timespec){.tv_nsec = PAUSE_NS}));
  }
  return false;
}

// A sleeping recorder is woken when the ring is half full, so that the thread need not wait.
bool outlet_await_room(Outlet *outlet) {
  HeapSession *session = outlet->session;
  HeapRing *ring = outlet->ring;
  for (bool has_waited = false; !session->is_over; has_waited = true) {
    uint64_t tail = ring->tail, half = tail + HEAP_RING_WORDS / 2;
    uint64_t full = tail + HEAP_RING_WORDS - SPARE_WORDS;
    outlet->limit = outlet->head < half ? half : full;
    if (outlet->head >= half)
      ring_bell(session);
    if (outlet->head < full)
      return true;
    if (has_waited && !outlet_has_recorder(session))
      break;
    ring->is_waiting = true;
    if (ring->tail == tail)
      SYSTEM_CALL(SYS_futex, WORD(&ring->is_waiting), FUTEX_WAIT, true,
                  WORD(&(struct timespec){.tv_nsec = PATIENCE_NS}));
  }
  return false;
}

void outlet_send_text(Outlet *outlet, HeapEventKind kind, uint64_t value, const char *text,
                      size_t size) {
  if (!outlet_make_room(outlet))
    return;
  size = size < HEAP_LONGEST_BODY * sizeof(uint64_t) ? size : HEAP_LONGEST_BODY * sizeof(uint64_t);
  size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  uint64_t *body =
      outlet_append(outlet, outlet_stamp(outlet), heap_pack(kind, words, value), words);
  if (words) {
    body[words - 1] = 0;
    memcpy(body, text, size);
  }
  outlet_publish(outlet);
}

void outlet_send(Outlet *outlet, uint64_t word, const void *body) {
  if (!outlet_make_room(outlet))
    return;
  size_t words = heap_body_words(word);
  memcpy(outlet_append(outlet, outlet_stamp(outlet), word, words), body, words * sizeof word);
  outlet_publish(outlet);
}

void outlet_send_stack(Outlet *outlet, ToldStack stack, size_t kept, uint32_t number) {
  do {
    size_t left = stack.count - kept, count = left < HEAP_LONGEST_BODY ? left : HEAP_LONGEST_BODY;
    if (!outlet_make_room(outlet))
      return;
    uint64_t stamp = outlet_stamp(outlet);
    uint64_t *body = outlet_append(outlet, stamp, heap_pack(HEAP_FRAMES, count, kept), count);
    for (size_t i = 0; i < count; i++)
      body[i] = *(const uintptr_t *)((const char *)stack.first + kept++ * stack.stride);
    if (count == left)
      outlet_append(outlet, stamp, heap_pack(HEAP_STACK, number, stack.is_cut_short), 0);
    outlet_publish(outlet);
  } while (kept < stack.count);
}
