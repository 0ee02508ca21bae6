// The shared memory through which the agent, a library in the sampled processes, sends messages to
// the recorder.
//
// A sender claims a free slot with its thread's id, fills it and marks it ready; the recorder frees
// it. Nobody waits for anybody, so a thread that is killed in between costs one slot.
#pragma once
#include "base/processor.h"
#include "preload/common/preloading.h"

#include <stdatomic.h>

enum { AGENT_WATCHED_LOCKS = 8 };

// Where glibc's pthread_mutex_t keeps the id of its holder.
enum { MUTEX_OWNER_OFFSET = 8 };

typedef enum {
  MESSAGE_PROGRAM, // With the command line.
  MESSAGE_FORK,
  MESSAGE_THREAD,   // With a stack, as at the first instruction of its function.
  MESSAGE_SAMPLE,   // With a stack.
  MESSAGE_FAREWELL, // With its name, the thread is about to end; or the agent withdraws.
  MESSAGE_MAPS,     // With the text of /proc/self/maps.
} MessageKind;

typedef enum {
  MESSAGE_REPLACES_MAPS = 1 << 0,
  MESSAGE_NEVER_WAITED = 1 << 1,
  MESSAGE_WITHDRAWS = 1 << 2, // The process goes on without the agent.
} MessageFlag;

typedef struct {
  uint64_t low, top;
} StackBounds;

// How many bytes lie between a stack pointer and the top; 0 if it is on another stack.
static inline uint64_t stack_depth(StackBounds bounds, uint64_t pointer) {
  return pointer >= bounds.low && pointer < bounds.top ? bounds.top - pointer : 0;
}

typedef struct {
  uint32_t kind, flags;
  uint32_t process_id, thread_id, parent_process_id;
  uint32_t known_registers;   // A bit for each.
  uint64_t size;              // Of `bytes`.
  int64_t time_ns;            // CLOCK_MONOTONIC.
  int64_t cpu_ns;             // The thread's clock; not in a sample.
  int64_t user_ns, system_ns; // What a sample stands for.
  uint64_t held_lock;         // A watched mutex that the sampled thread holds, or 0.
  uint64_t program_inode;
  StackBounds bounds, signal_stack;
  uint64_t pc, registers[PROCESSOR_REGISTER_COUNT]; // In DWARF's order.
  char bytes[];
} Message;

// Slots in order of size. The largest holds a stack of the usual limit.
#define SLOT_CLASSES(CLASS)                                                                        \
  CLASS(1024, 16 << 10) CLASS(128, 128 << 10) CLASS(16, 1 << 20) CLASS(3, 9 << 20)
#define SLOT_CLASS_COUNT(count, size) +(count)          // NOLINT(bugprone-macro-parentheses)
#define SLOT_CLASS_BYTES(count, size) +(count) * (size) // NOLINT(bugprone-macro-parentheses)
#define SLOT_CLASS_ROW(count, size) {count, size},

enum {
  SLOT_COUNT = SLOT_CLASSES(SLOT_CLASS_COUNT),
  SLOT_BYTES = SLOT_CLASSES(SLOT_CLASS_BYTES),
  LARGEST_STACK_COPY = 8 << 20,
  SLOT_FREE = 0,
  SLOT_READY = -1,
};

typedef struct {
  _Atomic uint64_t address;
  _Atomic uint32_t process_id;
} WatchedLock;

typedef struct {
  Preloading preloading;
  int32_t recorder_id;
  int64_t period_ns;
  // With perf events the agent samples only what they miss: stacks deeper than their copy, and time
  // in the kernel if they leave it out. Without them the copy's size is 0.
  uint64_t perf_copy_size;
  bool perf_sees_kernel;

  atomic_bool is_over;
  _Atomic uint64_t lost_count;
  WatchedLock watched[AGENT_WATCHED_LOCKS];
  _Atomic int32_t states[SLOT_COUNT];
  _Alignas(4096) char slots[SLOT_BYTES];
} AgentSession;

typedef struct {
  Message *message;
  size_t room; // For its bytes.
} Slot;

static inline Slot agent_slot(AgentSession *session, size_t index) {
  static const struct { size_t count, size; } CLASSES[] = {SLOT_CLASSES(SLOT_CLASS_ROW)};
  size_t offset = 0, kind = 0;
  for (; index >= CLASSES[kind].count; index -= CLASSES[kind++].count)
    offset += CLASSES[kind].count * CLASSES[kind].size;
  return (Slot){(Message *)(session->slots + offset + index * CLASSES[kind].size),
                CLASSES[kind].size - sizeof(Message)};
}
