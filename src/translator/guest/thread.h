// A thread of the program, while it is outside translated code.
#pragma once
#include "translator/guest/functions.h"
#include "translator/host/switch.h"
#include "translator/kernel/signal_types.h"
#include "translator/x86/encode.h"
#include "translator/x86/vector_state.h"

// A shadow stack's frames, innermost first.
typedef struct {
  Frame *frames;
  size_t count;
} SavedStack;

typedef struct {
  uint64_t start, size; // Where system calls are always allowed.
  uint64_t selector;
  bool is_on;
} UserDispatch;

// See collection.h.
typedef struct {
  bool is_on, is_inside_by_birth;
  bool is_new; // It has yet to choose its area.
  uint32_t process_settings_seen;
  uint32_t open_regions;    // Frames of functions with WATCH_COLLECT.
  uint32_t parents_regions; // The outer ones that have no effect, as those a child is born with.
  uint8_t entered_watches;  // Of the top frame's function, if the thread has just called it.
  FunctionId left;          // A function with WATCH_DUMP_AFTER that has just ended.
} ThreadCollection;

// See translator/repeatable.
typedef struct {
  uint64_t random_state;
  uint64_t worked_until_ns; // When its last batch of instructions, or its last wait, ended.
  uint64_t owed_ns;         // Real time that it has waited, and that has yet to pass.
} ThreadRepeat;

typedef struct Thread {
  uint64_t registers[REGISTER_COUNT];
  uint64_t flags;
  PendingSignal pending;
  VectorState vector_state;
  uint64_t fs_base;

  // Where the program is, when that is an instruction of its own and not the middle of an edge.
  uint64_t pc;
  FunctionId function;

  // Where a signal took it out of translated code.
  BlockId interrupted_block;
  uint32_t interrupted_after;
  bool is_within_instruction; // As a string instruction may be.

  SignalActions *actions;    // Shared by a process's threads.
  SignalActions own_actions; // For a child that shares memory but not handlers.
  SignalMask mask_at_start;
  stack_t alternate_stack, disarmed_stack;
  PostponedSignals postponed;
  volatile bool is_holding_signals;
  bool may_block_faults;
  bool is_tracing; // The program's trap flag. The processor's also serves us.
  bool is_vfork_child;
  UserDispatch user_dispatch;

  ThreadArea *area; // Where it counts: `home`, or `idle` while it does not collect.
  ThreadArea *home; // The recorder reads this one, which also says what state the thread is in.
  ThreadArea *idle; // Private, and null until it is needed.
  ThreadCollection collection;
  ThreadRepeat repeat;
  Allocation allocation;
  struct Teller *teller; // Null until it has something to tell of the heap.
  SavedStack stack_set_aside;
  uint64_t left_stack_at; // Its innermost return slot, when it last made a call on another stack.
  void *exec_buffer;
  struct Thread *next;
} Thread;

enum { THREAD_STACK_SIZE = 128 * 1024 };

extern VectorSupport vector_support;

// Returns a thread with its area ready and nothing on its shadow stack. Needs the lock.
Thread *thread_new(void);

// Takes back a thread that never started, or a vfork child that is done.
void thread_discard(Thread *thread);

// Runs `thread` from its `pc`, as the calling kernel thread. Signals must be blocked.
_Noreturn void thread_begin(Thread *thread);

_Noreturn void thread_exit(Thread *thread, uint64_t status);

// In a forked child: forgets the other threads, and moves `thread` to an empty area.
void thread_fork(Thread *thread);

// Walks the threads whose counts the recorder has not taken. Needs the lock.
Thread *thread_first(void);
Thread *thread_next(const Thread *thread);

// Says whether no other thread can be in translated code. Needs the lock.
bool thread_is_alone(void);

// Returns null until the first thread has begun.
Thread *thread_current(void);

// Moves the calling thread, with its frames, to `home` or to `idle`. Needs the lock.
void thread_change_area(Thread *thread, bool is_home);

// Zeroes the counters of all its areas. It must have no frames.
void thread_clear_counters(Thread *thread);

void thread_note_name(Thread *thread);

static inline uint64_t *thread_counter(const Thread *thread, Slot slot) {
  return (uint64_t *)((char *)thread->area + slot);
}
