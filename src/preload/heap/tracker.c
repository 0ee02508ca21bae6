#include "preload/heap/tracker.h"

#include "preload/common/system.h"
#include "preload/heap/steps.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/user.h>

struct Tracker {
  bool is_inside, has_no_ring;
  uint32_t epoch; // That of the process when the thread last looked.
  uint32_t process_id;
  uint64_t offer_stamp;
  void *last_block;
  Channel channel;
  Stacks *stacks;
};

// The kernel clears it in a child, however that was forked. It changes when code is unloaded.
static _Atomic uint32_t *epoch;

static uint32_t own_process_id;
static _Atomic uint32_t last_epoch;
static __thread Tracker own;

// The child's first call makes it known. One that ends or execs before that had no heap of its own.
static void become_child(Tracker *tracker) {
  uint32_t parent = own_process_id;
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  *tracker = (Tracker){.is_inside = true, .process_id = own_process_id};
  bool is_in_new_namespace = SYSTEM_CALL(SYS_getppid, 0) == 0;
  if (is_in_new_namespace || !channel_open(&tracker->channel, own_process_id)) {
    session->lost_count++;
    session = NULL;
    return;
  }
  // The parent may be gone before the recorder hears of this, so the mappings are told again.
  steps_forget();
  channel_send_text(&tracker->channel, HEAP_FORK, parent, "", 0);
  *epoch = ++last_epoch;
}

static __attribute__((noinline)) bool catch_up(Tracker *tracker) {
  if (!*epoch)
    become_child(tracker);
  if (!session)
    return false;
  if (tracker->process_id != own_process_id)
    *tracker = (Tracker){.is_inside = true, .process_id = own_process_id};
  if (!tracker->stacks)
    tracker->stacks = stacks_open();
  if (!tracker->channel.ring && !tracker->has_no_ring)
    tracker->has_no_ring = !channel_open(&tracker->channel, own_process_id);
  if (!tracker->stacks || tracker->has_no_ring) {
    session->lost_count++;
    return false;
  }
  tracker->epoch = *epoch;
  stacks_reset(tracker->stacks,
               (uint64_t)tracker->channel.claim << (CHAR_BIT * sizeof tracker->epoch) |
                   tracker->epoch);
  return true;
}

Tracker *tracker_enter(void) {
  Tracker *tracker = &own;
  if (!session || tracker->is_inside)
    return NULL;
  tracker->is_inside = true;
  atomic_signal_fence(memory_order_seq_cst);
  uint32_t current = atomic_load_explicit(epoch, memory_order_acquire);
  if (((current && tracker->epoch == current) || catch_up(tracker)) &&
      channel_make_room(&tracker->channel))
    return tracker;
  tracker->is_inside = false;
  return NULL;
}

void tracker_leave(Tracker *tracker) {
  atomic_signal_fence(memory_order_seq_cst);
  if (tracker)
    tracker->is_inside = false;
}

void *tracker_leave_with(Tracker *tracker, void *block, size_t size, Caller caller) {
  if (tracker && block) {
    Channel *channel = &tracker->channel;
    tracker->last_block = block;
    uint32_t stack = stacks_find(tracker->stacks, channel, caller);
    if (channel_make_room(channel)) {
      *channel_append(channel, channel_stamp(channel), heap_pack(HEAP_ALLOCATE, stack, WORD(block)),
                      1) = size;
      channel_publish(channel);
    }
  }
  tracker_leave(tracker);
  return block;
}

void *tracker_take_last_block(void) {
  void *block = own.last_block;
  own.last_block = NULL;
  return block;
}

void tracker_offer(Tracker *tracker) {
  if (tracker)
    tracker->offer_stamp = channel_stamp(&tracker->channel);
}

void tracker_settle_offer(Tracker *tracker, void *freed_block) {
  if (!tracker)
    return;
  if (freed_block)
    channel_append(&tracker->channel, tracker->offer_stamp,
                   heap_pack(HEAP_FREE, 0, WORD(freed_block)), 0);
  channel_publish(&tracker->channel);
}

void tracker_free(Tracker *tracker, void *block) {
  tracker_offer(tracker);
  tracker_settle_offer(tracker, block);
}

void tracker_start(const char *command, size_t size, uint32_t flags) {
  long page =
      SYSTEM_CALL(SYS_mmap, 0, PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (page < 0 || SYSTEM_CALL(SYS_madvise, page, PAGE_SIZE, MADV_WIPEONFORK) != 0) {
    session = NULL;
    return;
  }
  epoch = (_Atomic uint32_t *)page;
  *epoch = ++last_epoch;
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  Tracker *tracker = tracker_enter();
  if (!tracker) {
    session = NULL;
    return;
  }
  channel_send_text(&tracker->channel, HEAP_PROGRAM, flags, command, size);
  steps_find(&tracker->channel, getauxval(AT_ENTRY) + 1); // The first mapping told is the program.
  tracker_leave(tracker);
}

void tracker_note_life(void) {
  Tracker *tracker = session && *epoch ? tracker_enter() : NULL;
  if (tracker)
    channel_send_text(&tracker->channel, HEAP_ALIVE, 0, "", 0);
  tracker_leave(tracker);
}

void tracker_forget_code(void) {
  if (!session || !*epoch)
    return;
  steps_forget();
  *epoch = ++last_epoch;
}
