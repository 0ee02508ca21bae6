// A thread's counters and shadow stack.
#pragma once
#include "translator/protocol/launch.h"
#include "translator/protocol/settings.h"

#include <stdatomic.h>

// A counter, named by its offset in every ThreadArea.
typedef uint32_t Slot;

// The shadow stack is a machine stack: translated code pushes and returns through it.
typedef struct {
  // Where translated code goes on after the call, which also tells which call it was. The
  // translator's own frames hold FRAME_NAMES_CALL and a call's id, or a mark below FRAME_MARKS.
  uint64_t landing;
  uint64_t total;         // The thread's running total when the call began.
  uint64_t stack_pointer; // The program's, once it has returned.
} Frame;

#define FRAME_NAMES_CALL (UINT64_C(1) << 63)
enum { FRAME_MARKS = 16 };

typedef enum { AREA_FREE, AREA_RUNNING, AREA_FINISHED } AreaState;

// See translator/guest/presence.h.
typedef enum {
  PRESENCE_OUTSIDE,
  PRESENCE_INSIDE,
  PRESENCE_BEING_NUDGED,
  PRESENCE_NUDGED,
  PRESENCE_NUDGED_TWICE,
} Presence;

enum {
  AREA_SIZE = 256 * MEBIBYTE, // The shadow stack grows down from here.
  AREA_SIMULATION_START = PAGE_BYTES,
  AREA_SLOTS_START = 10 * MEBIBYTE,
  AREA_EVIDENCE_START = 58 * MEBIBYTE, // See protocol_evidence.h. Counters stop here.
  AREA_SLOTS_END = 64 * MEBIBYTE,
  THREAD_NAME_SIZE = 16,
};

// The start of a thread's area, to which its GS base points.
typedef struct {
  uint64_t total; // Instructions so far, less the block's potential and open calls' pending.
  uint64_t top;   // The address of the innermost Frame.
  uint64_t saved_scratch, saved_rax, saved_flags;
  uint64_t exit; // Why translated code was left.
  uint64_t thread, resume, saved_rsp;
  uint64_t guest_gs_base;
  uint64_t rseq_word; // The address of the `rseq_cs` that the thread registered, or 0.
  uint64_t address;   // Of this area in the program, to make sense of `top`.
  uint64_t events[EVENT_KIND_COUNT]; // Running totals.
  uint64_t saved_rcx;

  uint64_t timed_total; // How much of `total` has passed as time, in a repeatable run.

  _Atomic uint32_t state;
  uint32_t is_settled; // Outside translated code, with `total` and the counters in agreement.
  _Atomic uint32_t presence;
  // A dump or a zero has had its counts and its open calls' cost so far, while the thread was
  // outside. The thread clears them before it runs again.
  _Atomic uint32_t is_taken;
  uint32_t process_id, parent_process_id, number;
  uint32_t thread_id; // The kernel's.
  char name[THREAD_NAME_SIZE];
} ThreadArea;

// A nudge is a queued signal whose value is the area's `thread`. The first is SIGTRAP. A thread
// that stays inside gets a second, which glibc and musl keep programs from blocking.
enum { FIRST_NUDGE = 5, SECOND_NUDGE = 33, PAUSES_BEFORE_SECOND_NUDGE = 20 };

// Returns the signal to send, before nudge_end(); or 0 if none is due.
static inline int nudge_begin(ThreadArea *area, int pauses) {
  uint32_t state = area->presence;
  int number = state == PRESENCE_INSIDE ? FIRST_NUDGE : 0;
  if (state == PRESENCE_NUDGED && pauses >= PAUSES_BEFORE_SECOND_NUDGE)
    number = SECOND_NUDGE;
  return number && atomic_compare_exchange_strong(&area->presence, &state, PRESENCE_BEING_NUDGED)
             ? number
             : 0;
}

static inline void nudge_end(ThreadArea *area, int number) {
  area->presence = number == FIRST_NUDGE ? PRESENCE_NUDGED : PRESENCE_NUDGED_TWICE;
}
