#include "preload/heap/stacks.h"

#include "preload/common/interrupted.h"
#include "preload/common/system.h"
#include "preload/heap/steps.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
  FIRST_CAPACITY = 256,
  MOST_FRAMES = 1 << 18,
  LARGEST_GUESSED_STACK = 8 << 20,
  SEARCHED_FOR_SPARE = 4
};

// A return address, and what unwinding from it depends on.
typedef struct {
  const uintptr_t *slot;
  uintptr_t address;
  uintptr_t frame_pointer;        // 0 unless the step uses it.
  const uintptr_t *saved_pointer; // Null unless the step restores it.
  uint64_t hash;                  // Of this address and those further out.
} Frame;

struct Stacks {
  Stacks *next;
  _Atomic uint32_t thread_id;
  Frame *frames, *fresh; // The last stack, outermost first; and new frames, innermost first.
  size_t capacity;       // Of each.
  size_t count;
  size_t reusable_count; // Those that lie on one stack, and follow from unwind data alone.
  size_t told_count;     // Those that the recorder has too.
  bool is_cut_short;
  uint64_t salt;
  uint64_t known[HEAP_KNOWN_STACKS];
};

typedef struct {
  const uintptr_t *slot;
  uintptr_t address, stack_pointer, frame_pointer;
  uintptr_t top; // After a guess, nothing is read from here on.
  bool is_reusable;
} Walk;

extern void *__libc_stack_end;

static _Atomic(Stacks *) all;

static void *map_memory(size_t size) {
  long address =
      SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  return address < 0 ? NULL : (void *)address;
}

static bool grow(Stacks *stacks) {
  size_t old = stacks->capacity, capacity = old ? 2 * old : FIRST_CAPACITY;
  Frame *frames = capacity <= MOST_FRAMES ? map_memory(2 * capacity * sizeof *frames) : NULL;
  if (!frames)
    return false;
  if (old) {
    memcpy(frames, stacks->frames, old * sizeof *frames);
    memcpy(frames + capacity, stacks->fresh, old * sizeof *frames);
    SYSTEM_CALL(SYS_munmap, WORD(stacks->frames), 2 * old * sizeof *frames);
  }
  stacks->frames = frames;
  stacks->fresh = frames + capacity;
  stacks->capacity = capacity;
  return true;
}

// A thread allocates until its very end, so only the kernel can tell that it is over.
static Stacks *take_spare(uint32_t thread_id) {
  static _Atomic(Stacks *) next_tried;
  long process_id = SYSTEM_CALL(SYS_getpid, 0);
  for (int i = 0; i < SEARCHED_FOR_SPARE && all; i++) {
    Stacks *stacks = next_tried ?: all;
    next_tried = stacks->next;
    uint32_t owner = stacks->thread_id;
    if (SYSTEM_CALL(SYS_tgkill, process_id, owner, 0) == -ESRCH &&
        atomic_compare_exchange_strong(&stacks->thread_id, &owner, thread_id))
      return stacks;
  }
  return NULL;
}

Stacks *stacks_open(void) {
  uint32_t thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0);
  Stacks *stacks = take_spare(thread_id);
  if (stacks || !(stacks = map_memory(sizeof *stacks)) || !grow(stacks))
    return stacks && stacks->capacity ? stacks : NULL;
  stacks->thread_id = thread_id;
  stacks->next = all;
  while (!atomic_compare_exchange_weak(&all, &stacks->next, stacks))
    continue;
  return stacks;
}

void stacks_reset(Stacks *stacks, uint64_t salt) {
  stacks->count = stacks->reusable_count = stacks->told_count = 0;
  stacks->salt = outlet_hash_frame(0, salt);
}

static uintptr_t address_in(const uintptr_t *slot) {
  return *slot & PROCESSOR_ADDRESS_MASK;
}

// Returns how many of the first `count` frames are outside the innermost that differs; or `count`
// plus one if none does. It reads only what unwinding would.
static size_t check_frames(const Frame *frames, size_t count, uintptr_t pointer) {
  for (const Frame *frame = frames + count; frame-- > frames;) {
    if (address_in(frame->slot) != frame->address ||
        (frame->frame_pointer && frame->frame_pointer != pointer))
      return (size_t)(frame - frames);
    if (frame->saved_pointer)
      pointer = *frame->saved_pointer;
  }
  return count + 1;
}

// A thread's descriptor lies just above its stack.
static uintptr_t find_top(uintptr_t stack_pointer) {
  uintptr_t first = WORD(__libc_stack_end), descriptor = (uintptr_t)pthread_self();
  return first - stack_pointer <= LARGEST_GUESSED_STACK        ? first
         : descriptor - stack_pointer <= LARGEST_GUESSED_STACK ? descriptor
                                                               : stack_pointer;
}

static bool enter_interrupted(Walk *walk) {
  const ucontext_t *saved = (const ucontext_t *)walk->stack_pointer;
  // As if the interrupted instruction were a call.
  *walk = (Walk){NULL, interrupted_pc(saved) + 1, interrupted_register(saved, DWARF_STACK_POINTER),
                 interrupted_register(saved, DWARF_FRAME_POINTER), .top = walk->top};
  return true;
}

// Returns false if the caller is not to be found.
static bool take_step(Walk *walk, Step step, Frame *frame) {
  // On Arm a frame pointer tells no stack pointer, so one guess is followed by more. Its kernel
  // links a signal's frame like any other.
  if (!PROCESSOR_CALLS_PUSH && (step.kind == STEP_OVER_SIGNAL || walk->top != UINTPTR_MAX))
    step.kind = STEP_BY_GUESS;
  if (step.kind == STEP_OVER_SIGNAL)
    return enter_interrupted(walk);
  if (step.kind == STEP_BY_GUESS) {
    walk->top = find_top(walk->stack_pointer);
    walk->is_reusable = false;
    step = (Step){2 * sizeof(uintptr_t), STEP_FROM_POINTER, -2, -1};
  }
  frame->frame_pointer = step.kind == STEP_FROM_STACK ? 0 : walk->frame_pointer;
  uintptr_t end =
      (step.kind == STEP_FROM_STACK ? walk->stack_pointer : walk->frame_pointer) + step.size;
  if (step.kind == STEP_UNKNOWN || end < walk->stack_pointer || end > walk->top)
    return false;
  if (step.kind == STEP_THROUGH_POINTER) {
    walk->is_reusable = false;
    frame->saved_pointer = (const uintptr_t *)walk->frame_pointer;
    end = *(const uintptr_t *)end;
  } else if (step.pointer_word) {
    frame->saved_pointer = (const uintptr_t *)end + step.pointer_word;
  }
  if (end <= walk->stack_pointer || end > walk->top)
    return false;
  if (frame->saved_pointer)
    walk->frame_pointer = *frame->saved_pointer;
  walk->stack_pointer = end;
  walk->slot = (const uintptr_t *)end + (PROCESSOR_CALLS_PUSH ? -1 : step.return_word);
  walk->address = address_in(walk->slot);
  return true;
}

// Fills `fresh` until the rest is as last time, and returns how many frames that took.
static size_t unwind(Stacks *stacks, Outlet *outlet, Walk *walk) {
  size_t fresh_count = 0, old = stacks->reusable_count;
  for (;;) {
    while (old && stacks->frames[old - 1].slot < walk->slot)
      old--;
    if (old && stacks->frames[old - 1].slot == walk->slot) {
      size_t outside = check_frames(stacks->frames, old, walk->frame_pointer);
      if (outside > old && old + fresh_count <= stacks->capacity) {
        stacks->count = old;
        return fresh_count;
      }
      if (outside > old && grow(stacks))
        continue;
      old = outside > old ? 0 : outside;
    }
    // A coroutine's stack may end in a null.
    bool has_room = fresh_count < stacks->capacity || grow(stacks);
    stacks->is_cut_short = !has_room;
    if (!has_room || !walk->address)
      break;
    Step step = steps_find(outlet, walk->address);
    Frame *frame = &stacks->fresh[fresh_count++];
    *frame = (Frame){walk->slot, .address = walk->address};
    if (step.kind == STEP_NONE)
      break;
    if (!take_step(walk, step, frame)) {
      stacks->is_cut_short = true;
      break;
    }
  }
  walk->is_reusable &= !stacks->is_cut_short && walk->address;
  stacks->count = 0;
  return fresh_count;
}

// Two stacks are taken for one only if 64 bits of their hashes agree.
uint32_t stacks_find(Stacks *stacks, Outlet *outlet, Caller caller) {
  Walk walk = {caller.return_slot,
               address_in(caller.return_slot),
               STACK_POINTER_OF(caller),
               caller.frame_pointer,
               UINTPTR_MAX,
               .is_reusable = true};
  size_t fresh_count = unwind(stacks, outlet, &walk), kept = stacks->count;
  stacks->is_cut_short &= !kept;
  stacks->told_count = stacks->told_count < kept ? stacks->told_count : kept;
  uint64_t hash = kept ? stacks->frames[kept - 1].hash : stacks->salt;
  while (fresh_count--) {
    Frame *frame = &stacks->frames[stacks->count++];
    *frame = stacks->fresh[fresh_count];
    frame->hash = hash = outlet_hash_frame(hash, frame->address);
  }
  stacks->reusable_count = walk.is_reusable ? stacks->count : kept;
  uint32_t number = hash % HEAP_KNOWN_STACKS;
  if (stacks->known[number] != hash) {
    stacks->known[number] = hash;
    ToldStack stack = {&stacks->frames->address, sizeof(Frame), stacks->count,
                       stacks->is_cut_short};
    outlet_send_stack(outlet, stack, stacks->told_count, number);
    stacks->told_count = stacks->count;
  }
  return number;
}
