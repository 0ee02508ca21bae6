// Why threads were off the CPU, and the locks that they waited for. Profile holds these rows, so
// include model/profile.h.
#pragma once
#include "base/str.h"

#include <stdint.h>

#define SAMPLES_EVENT "samples"
#define CPU_EVENT "cpu_ns"
#define OFF_CPU_EVENT "off_cpu_ns"
#define WAKEUPS_EVENT "wakeups" // It lies where off-CPU time does.

// The object of the frames that stand for no code: causes of waiting, and marks of doubt.
#define STATES_OBJECT "[states]"

// All off-CPU time is the self cost of one of these, an innermost frame below the waiting call.
typedef enum {
  WAIT_LOCK,
  WAIT_SLEEP,
  WAIT_IO,
  WAIT_CHILD,    // A process or a thread.
  WAIT_RUNNABLE, // Waiting only for a processor.
  WAIT_OTHER,    // Such as for a signal, or for too short a time to be seen.
  WAIT_CAUSE_COUNT,
} WaitCause;

// The names of those frames. They are stored in files.
extern const Str WAIT_CAUSE_NAMES[WAIT_CAUSE_COUNT];

typedef uint32_t LockId;

typedef enum {
  LOCK_OTHER, // A bare futex.
  LOCK_MUTEX,
  LOCK_READ_WRITE,
  LOCK_CONDITION,
  LOCK_SEMAPHORE,
  LOCK_BARRIER,
  LOCK_KIND_COUNT, // Kinds from here on are a later release's, and count as LOCK_OTHER.
} LockKind;

// "mutex", "read-write lock" and so on.
const char *lock_kind_name(uint32_t kind);

typedef struct {
  uint64_t address; // In its process.
  uint32_t part;
  uint32_t name; // A string: its variable, as "queue.mutex", or else "mutex at 0x5618e2c0".
  uint32_t kind;
} Lock;

typedef enum { LOCK_WAIT_IS_OF_HOLDER = 1 << 0 } LockWaitFlag;

// Time that was spent waiting for a lock, within one stretch of the run. A plain row has the
// waiter's stack, and those of a lock add up to its total. A holder's row divides the same time by
// what the mutex's holder was doing meanwhile, as far as that is known.
typedef struct {
  int64_t start_ns, duration_ns;
  int64_t wait_ns;
  LockId lock;
  uint32_t thread, stack, location; // As in a StackCost.
  uint32_t flags;
} LockWait;
