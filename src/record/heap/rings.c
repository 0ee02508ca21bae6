#include "record/heap/rings.h"

#include "base/memory.h"
#include "base/time_units.h"
#include "record/futex.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum {
  // For a store to leave its processor: a few microseconds, in cycles.
  VISIBILITY_MARGIN = 20000,
  CLAIMS_BETWEEN_SWEEPS = 32,
  SWEEP_INTERVAL_NS = 20000000,
  LONGEST_STAMPING_NS = NS_PER_S,
  LOOK_AHEAD_WORDS = 48,
  WORDS_BETWEEN_RELEASES = HEAP_RING_WORDS / 8,
};

struct RingReader {
  HeapRing *ring;
  uint64_t tail, head, released, first_of_round;
  uint64_t ahead;   // The blocks of the events before it have been asked for.
  uint64_t floor;   // An event that is being stamped is no older.
  int64_t moved_ns; // When the floor last rose.
  bool is_gone;     // Its thread is.
  HeapWriter writer;
};

typedef VEC(RingReader *) Readers;

static const uint64_t *next_event(const RingReader *reader) {
  return &reader->ring->words[reader->tail % HEAP_RING_WORDS];
}

static bool thread_is_gone(const RingReader *reader) {
  const HeapWriter *writer = &reader->writer;
  return (writer->process && writer->process->has_ended) ||
         (tgkill((pid_t)writer->process_id, (pid_t)writer->thread_id, 0) != 0 && errno == ESRCH);
}

static void release_room(RingReader *reader) {
  HeapRing *ring = reader->ring;
  ring->tail = reader->released = reader->tail;
  if (ring->is_waiting && atomic_exchange(&ring->is_waiting, false))
    futex_wake_all(&ring->is_waiting);
}

static void close_ring(Rings *rings, size_t index) {
  RingReader *reader = g_steal_pointer(&rings->readers[index]);
  accountant_dismiss(&reader->writer);
  HeapRing *ring = reader->ring;
  ring->head = 0;
  ring->tail = 0;
  ring->is_waiting = false;
  ring->is_stamping = false;
  rings->session->states[index] = RING_FREE;
  free(reader);
}

static RingReader *find_reader(Rings *rings, size_t index, int64_t now_ns) {
  if (!rings->readers[index] && rings->session->states[index] == RING_OPEN) {
    RingReader *reader = rings->readers[index] = memory_new(1, sizeof *reader);
    reader->ring = &rings->session->rings[index];
    reader->floor = rings->last_base;
    reader->moved_ns = now_ns;
    reader->writer.process_id = reader->ring->process_id;
    reader->writer.thread_id = reader->ring->thread_id;
  }
  return rings->readers[index];
}

// Returns the stamp up to which this ring has shown all of its events. A thread that is stopped in
// the middle of one holds the others up for a while only.
static uint64_t look_at(const Rings *rings, RingReader *reader, uint64_t base, int64_t now_ns) {
  bool is_stamping = reader->ring->is_stamping && !reader->is_gone;
  uint64_t head = reader->ring->head;
  if (!is_stamping || head != reader->head) {
    reader->floor = is_stamping ? rings->last_base : base;
    reader->moved_ns = now_ns;
  }
  reader->head = head - reader->tail <= HEAP_RING_WORDS ? head : reader->tail;
  return now_ns - reader->moved_ns > LONGEST_STAMPING_NS ? base : reader->floor;
}

static size_t ring_limit(const Rings *rings) {
  return MIN(rings->session->ring_limit, HEAP_RING_COUNT);
}

static bool has_unread_events(const Rings *rings, uint32_t process_id) {
  for (size_t index = 0; index < ring_limit(rings); index++) {
    const HeapRing *ring = &rings->session->rings[index];
    const RingReader *reader = rings->readers[index];
    if (rings->session->states[index] == RING_OPEN && ring->process_id == process_id &&
        ring->head != (reader ? reader->tail : 0))
      return true;
  }
  return false;
}

// A process is taken to end with its last event, which is one of farewell unless it was killed. The
// first keeps its blocks, as the recording ends with it.
static void end_if_dead(Rings *rings, HeapProcess *process) {
  if (!process || process->has_ended || process->id == rings->first_process_id)
    return;
  bool is_dead = process->exit_fd < 0
                     ? kill((pid_t)process->id, 0) != 0 && errno == ESRCH
                     : poll(&(struct pollfd){process->exit_fd, POLLIN, 0}, 1, 0) > 0;
  if (is_dead && !has_unread_events(rings, process->id))
    accountant_end_process(rings->accountant, process);
}

static void end_the_dead(Rings *rings) {
  __auto_type processes = &rings->accountant->processes;
  AUTO_VEC VEC(struct pollfd) exits = {0};
  VEC_EACH (process, processes)
    VEC_PUSH(&exits, (struct pollfd){(*process)->exit_fd, POLLIN, 0});
  if (exits.count > 1)
    poll(exits.items, exits.count, 0);
  for (size_t i = exits.count; i--;)
    if (exits.items[i].revents || exits.items[i].fd < 0)
      end_if_dead(rings, processes->items[i]);
}

static void look_ahead(RingReader *reader) {
  const HeapProcess *process = reader->writer.process;
  uint64_t end = MIN(reader->head, reader->tail + LOOK_AHEAD_WORDS);
  for (reader->ahead = MAX(reader->ahead, reader->tail); process && reader->ahead < end;) {
    uint64_t word = reader->ring->words[reader->ahead % HEAP_RING_WORDS + 1];
    if (heap_kind(word) <= HEAP_ALLOCATE)
      blocks_expect(&process->blocks, word >> HEAP_VALUE_SHIFT);
    reader->ahead += HEAP_HEAD_WORDS + heap_body_words(word);
  }
}

// Takes events up to that stamp.
static void read_run(Rings *rings, RingReader *reader, uint64_t until) {
  do {
    look_ahead(reader);
    reader->tail += accountant_apply(rings->accountant, &reader->writer, next_event(reader));
    if (reader->tail - reader->released >= WORDS_BETWEEN_RELEASES)
      release_room(reader);
  } while (reader->tail < reader->head && *next_event(reader) <= until);
}

static void merge(Rings *rings, Readers *ready, uint64_t horizon) {
  for (;;) {
    RingReader *first = NULL;
    uint64_t first_stamp = UINT64_MAX, second_stamp = horizon;
    for (size_t i = ready->count; i--;) {
      RingReader *reader = ready->items[i];
      if (reader->tail >= reader->head) {
        ready->items[i] = ready->items[--ready->count];
        continue;
      }
      uint64_t stamp = *next_event(reader);
      second_stamp = MIN(second_stamp, MAX(stamp, first_stamp));
      first = stamp < first_stamp ? reader : first;
      first_stamp = MIN(stamp, first_stamp);
    }
    if (!first || first_stamp > horizon)
      return;
    read_run(rings, first, second_stamp);
    if (first->tail >= first->head)
      end_if_dead(rings, first->writer.process);
  }
}

static void sweep(Rings *rings, int64_t now_ns) {
  uint32_t claims = rings->session->claim_count;
  if (claims - rings->swept_claims < CLAIMS_BETWEEN_SWEEPS &&
      now_ns - rings->swept_ns < SWEEP_INTERVAL_NS)
    return;
  rings->swept_claims = claims;
  rings->swept_ns = now_ns;
  for (size_t index = 0; index < ring_limit(rings); index++)
    if (rings->readers[index])
      rings->readers[index]->is_gone |= thread_is_gone(rings->readers[index]);
}

size_t rings_read(Rings *rings, int64_t now_ns, bool is_last) {
  HeapSession *session = rings->session;
  uint64_t base = heap_take_stamp(session) - (session->trusts_time_stamps ? VISIBILITY_MARGIN : 0);
  uint64_t horizon = base;
  sweep(rings, now_ns);
  end_the_dead(rings);
  AUTO_VEC Readers ready = {0};
  for (size_t index = 0; index < ring_limit(rings); index++) {
    RingReader *reader = find_reader(rings, index, now_ns);
    if (!reader)
      continue;
    uint64_t floor = look_at(rings, reader, base, now_ns);
    horizon = MIN(horizon, floor);
    reader->first_of_round = reader->tail;
    VEC_PUSH(&ready, reader);
  }
  rings->last_base = base;
  merge(rings, &ready, is_last ? UINT64_MAX - 1 : horizon);
  size_t most = 0;
  for (size_t index = 0; index < ring_limit(rings); index++) {
    RingReader *reader = rings->readers[index];
    if (!reader)
      continue;
    most = MAX(most, reader->tail - reader->first_of_round);
    if (reader->tail != reader->released)
      release_room(reader);
    if (reader->is_gone && reader->tail >= reader->head)
      close_ring(rings, index);
  }
  return most;
}

// Threads that live on still write, so their rings stay theirs.
void rings_free(Rings *rings) {
  for (size_t index = 0; index < HEAP_RING_COUNT; index++) {
    if (rings->readers[index])
      accountant_dismiss(&rings->readers[index]->writer);
    free(rings->readers[index]);
  }
}
