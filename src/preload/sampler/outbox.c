#include "preload/sampler/outbox.h"

#include "base/time_units.h"
#include "preload/common/system.h"

#include <errno.h>
#include <fcntl.h>

AgentSession *session;
uint32_t own_process_id;

// The session outlives `session`, which another thread may clear at any time.
static AgentSession *attached;
static int64_t last_maps_ns;

bool outbox_is_borrowed(void) {
  return session && SYSTEM_CALL(SYS_getpid, 0) != own_process_id;
}

int64_t outbox_read_clock(clockid_t clock) {
  struct timespec now = {0};
  SYSTEM_CALL(SYS_clock_gettime, clock, WORD(&now));
  return now.tv_sec * NS_PER_S + now.tv_nsec;
}

// The time comes from the kernel, as a library such as libfaketime may stand in for the C library.
Draft outbox_claim(MessageKind kind, uint32_t thread_id, size_t size) {
  attached = session ?: attached;
  for (size_t index = 0; index < SLOT_COUNT && !attached->is_over; index++) {
    int32_t state = SLOT_FREE;
    Slot slot = agent_slot(attached, index);
    if (slot.room < size ||
        !atomic_compare_exchange_strong(&attached->states[index], &state, (int32_t)thread_id))
      continue;
    *slot.message = (Message){.kind = kind,
                              .process_id = own_process_id,
                              .thread_id = thread_id,
                              .time_ns = outbox_read_clock(CLOCK_MONOTONIC)};
    if (kind == MESSAGE_FORK)
      last_maps_ns = slot.message->time_ns;
    return (Draft){slot, index};
  }
  attached->lost_count++;
  if (SYSTEM_CALL(SYS_kill, attached->recorder_id, 0) == -ESRCH)
    attached->is_over = true;
  return (Draft){0};
}

void outbox_send(Draft draft) {
  if (draft.slot.message)
    attached->states[draft.index] = SLOT_READY;
}

// Returns false if the text does not fit.
static bool read_maps(Slot slot) {
  long fd = SYSTEM_OPEN("/proc/thread-self/maps");
  Message *message = slot.message;
  for (long size = fd >= 0; size > 0; message->size += size > 0 ? size : 0)
    size =
        SYSTEM_CALL(SYS_read, fd, WORD(message->bytes + message->size), slot.room - message->size);
  SYSTEM_CALL(SYS_close, fd);
  return message->size < slot.room;
}

void outbox_send_maps(uint32_t flags) {
  AgentSession *shared = session;
  if (!shared || shared->perf_copy_size || outbox_is_borrowed())
    return;
  for (size_t size = 1; size <= LARGEST_STACK_COPY;) {
    Draft draft = outbox_claim(MESSAGE_MAPS, own_process_id, size);
    Message *message = draft.slot.message;
    if (!message)
      return;
    if (!read_maps(draft.slot)) {
      size = draft.slot.room + 1;
      shared->states[draft.index] = SLOT_FREE;
      continue;
    }
    message->flags = flags;
    if (flags & MESSAGE_REPLACES_MAPS)
      last_maps_ns = message->time_ns;
    else
      message->time_ns = last_maps_ns + 1;
    outbox_send(draft);
    return;
  }
}
