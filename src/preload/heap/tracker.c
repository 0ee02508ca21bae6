#include "preload/heap/tracker.h"

#include "base/processor.h"
#include "preload/common/system.h"
#include "preload/heap/steps.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { DEEPEST_NESTING = 256 << 10 }; // In bytes of stack.

// The return address of the call that is under way, and where it lies; null if there is none.
typedef struct {
  const uintptr_t *slot;
  uintptr_t address;
} Entry;

struct Tracker {
  Entry entry;
  bool has_no_ring;
  uint32_t epoch; // That of the process when the thread last looked.
  uint32_t life;
  uint64_t offer_stamp;
  void *last_block;
  Outlet outlet;
  Stacks *stacks;
};

// The kernel clears it in a child, however that was forked. It changes when code is unloaded.
static _Atomic uint32_t *epoch;

// Null where the agent is idle: it then only passes calls on.
static _Atomic(HeapSession *) session;

static uint32_t own_process_id;
static _Atomic uint32_t last_epoch;
static _Atomic uint32_t life; // It changes with each fork and each recording, which need new rings.
static __thread Tracker own;

// Returns false if there is no ring for it.
static bool begin_life(Tracker *tracker, HeapSession *shared) {
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  Stacks *stacks = *epoch ? tracker->stacks : NULL; // After a fork it is a spare one.
  *tracker = (Tracker){tracker->entry, .life = ++life, .stacks = stacks};
  steps_forget(); // So that the mappings are told again.
  return outlet_open(&tracker->outlet, shared, own_process_id);
}

// The child's first call makes it known. One that ends or execs before that had no heap of its own.
static bool become_child(Tracker *tracker, HeapSession *shared) {
  uint32_t parent = own_process_id;
  bool is_in_new_namespace = SYSTEM_CALL(SYS_getppid, 0) == 0;
  if (is_in_new_namespace || !begin_life(tracker, shared)) {
    session = NULL;
    return false;
  }
  outlet_send_text(&tracker->outlet, HEAP_FORK, parent, "", 0);
  *epoch = ++last_epoch;
  return true;
}

static bool equip(Tracker *tracker, HeapSession *shared) {
  if (tracker->life != life)
    *tracker = (Tracker){tracker->entry, .life = life, .stacks = tracker->stacks};
  if (!tracker->stacks)
    tracker->stacks = stacks_open();
  if (!tracker->outlet.ring && !tracker->has_no_ring)
    tracker->has_no_ring = !outlet_open(&tracker->outlet, shared, own_process_id);
  return tracker->stacks && !tracker->has_no_ring;
}

static __attribute__((noinline)) bool catch_up(Tracker *tracker, HeapSession *shared) {
  static _Atomic uint64_t last_salt;
  if ((!*epoch && !become_child(tracker, shared)) || !equip(tracker, shared)) {
    shared->lost_count++;
    return false;
  }
  tracker->epoch = *epoch;
  stacks_reset(tracker->stacks, ++last_salt);
  return true;
}

// A signal's handler may have left that call by a long jump, perhaps in the middle of an event.
static __attribute__((noinline)) bool is_nested(Tracker *tracker, const uintptr_t *slot) {
  stack_t stack = {0};
  if (WORD(tracker->entry.slot) - WORD(slot) - 1 < DEEPEST_NESTING &&
      *tracker->entry.slot == tracker->entry.address)
    return true;
  SYSTEM_CALL(SYS_sigaltstack, 0, WORD(&stack));
  if (stack.ss_flags & SS_ONSTACK)
    return true;
  tracker->epoch = 0;
  if (tracker->outlet.ring)
    tracker->outlet.head = tracker->outlet.ring->head;
  return false;
}

Tracker *tracker_enter(Caller caller) {
  Tracker *tracker = &own;
  HeapSession *shared = session;
  if (!shared || atomic_load_explicit(&shared->is_over, memory_order_relaxed) ||
      (tracker->entry.slot && is_nested(tracker, caller.return_slot)))
    return NULL;
  tracker->entry = (Entry){caller.return_slot, *caller.return_slot};
  atomic_signal_fence(memory_order_seq_cst);
  uint32_t current = atomic_load_explicit(epoch, memory_order_acquire);
  if (((current && tracker->epoch == current) || catch_up(tracker, shared)) &&
      outlet_make_room(&tracker->outlet))
    return tracker;
  tracker->entry.slot = NULL;
  return NULL;
}

void tracker_leave(Tracker *tracker) {
  atomic_signal_fence(memory_order_seq_cst);
  if (tracker)
    tracker->entry.slot = NULL;
}

void *tracker_leave_with(Tracker *tracker, void *block, size_t size, Caller caller) {
  if (tracker && block) {
    Outlet *outlet = &tracker->outlet;
    tracker->last_block = block;
    uint32_t stack = stacks_find(tracker->stacks, outlet, caller);
    if (outlet_make_room(outlet)) {
      *outlet_append(outlet, outlet_stamp(outlet), heap_pack(HEAP_ALLOCATE, stack, WORD(block)),
                     1) = size;
      outlet_publish(outlet);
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
    tracker->offer_stamp = outlet_stamp(&tracker->outlet);
}

void tracker_settle_offer(Tracker *tracker, void *freed_block, bool is_replaced) {
  if (!tracker)
    return;
  if (freed_block)
    outlet_append(&tracker->outlet, tracker->offer_stamp,
                  heap_pack(HEAP_FREE, is_replaced, WORD(freed_block)), 0);
  outlet_publish(&tracker->outlet);
}

void tracker_free(Tracker *tracker, void *block) {
  tracker_offer(tracker);
  tracker_settle_offer(tracker, block, false);
}

void tracker_note_pool(PoolRequest request, HeapPoolCall call, Caller caller) {
  Tracker *tracker = tracker_enter(caller);
  if (!tracker)
    return;
  Outlet *outlet = &tracker->outlet;
  uint32_t stack = request == POOL_ALLOCATED ? stacks_find(tracker->stacks, outlet, caller) : 0;
  outlet_send(outlet, heap_pack(HEAP_POOL, stack, request), &call);
  tracker_leave(tracker);
}

void tracker_note_map(HeapMapKind kind, HeapMapCall call) {
  Tracker *tracker = tracker_enter(CALLER);
  if (tracker)
    outlet_send(&tracker->outlet, heap_pack(HEAP_MAP, 0, kind), &call);
  tracker_leave(tracker);
}

static bool map_epoch(void) {
  long page = SYSTEM_CALL(SYS_mmap, 0, page_size(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (page >= 0 && SYSTEM_CALL(SYS_madvise, page, page_size(), MADV_WIPEONFORK) == 0)
    epoch = (_Atomic uint32_t *)page;
  return epoch != NULL;
}

// Other threads join only once the program is announced.
bool tracker_start(HeapSession *shared, const char *command, size_t size, uint32_t flags) {
  Tracker *tracker = &own;
  tracker->entry = (Entry){CALLER.return_slot, *CALLER.return_slot};
  bool has_begun = (epoch || map_epoch()) && begin_life(tracker, shared);
  if (has_begun) {
    uint64_t parent = (uint64_t)SYSTEM_CALL(SYS_getppid, 0);
    outlet_send_text(&tracker->outlet, HEAP_PROGRAM, parent << HEAP_PARENT_SHIFT | flags, command,
                     size);
    steps_find(&tracker->outlet,
               getauxval(AT_ENTRY) + 1); // The first mapping told is the program.
    *epoch = ++last_epoch;
    session = shared;
  }
  tracker_leave(tracker);
  return has_begun;
}

bool tracker_is_busy(void) {
  HeapSession *shared = session;
  return shared && outlet_has_recorder(shared);
}

void tracker_note_life(void) {
  Tracker *tracker = session && *epoch ? tracker_enter(CALLER) : NULL;
  if (tracker)
    outlet_send_text(&tracker->outlet, HEAP_ALIVE, 0, "", 0);
  tracker_leave(tracker);
}

void tracker_forget_code(void) {
  if (!session || !*epoch)
    return;
  steps_forget();
  *epoch = ++last_epoch;
}
