// The time of a repeatable run, in nanoseconds of uptime. A process has one clock, which moves
// with what the program does: its instructions, its readings of the clock, and its waits. The
// rates are close to real ones, so that a loop which watches the clock lasts about as long as it
// means to.
#pragma once
#include "base/time_units.h"
#include "translator/guest/thread.h"

#include <sys/time.h>
#include <time.h>

// Instructions pass as time only in whole batches. So a few more or fewer seldom change a time,
// or the random numbers that are seeded from it.
enum { BATCH_INSTRUCTIONS = 1000000, BATCH_NS = 400000, READING_NS = 20 };

// Longer than any wait, and short enough to add.
#define FOREVER_NS (UINT64_C(1) << 62)

// Translated code adds READING_NS for each reading, unless a batch is due.
typedef struct {
  _Atomic uint64_t now_ns;
  _Atomic uint64_t is_shared; // There have been other threads, so that takes a locked instruction.
} ProcessClock;

extern ProcessClock process_clock;

// From before the exec, or 0 at the start of the run.
void clock_init(uint64_t now_ns, uint64_t idle_ns);

// In a forked child, whose processor time starts again.
void clock_begin_process(void);

// These three leave the clock as it is.
uint64_t clock_now(void);
uint64_t clock_idle(void); // The part of it that was not this process's work.
uint64_t clock_value(int id);

// Returns the time, and lets the reading's own pass.
uint64_t clock_read(Thread *thread);

void clock_begin_call(Thread *thread);
void clock_end_call(Thread *thread, const SystemCall *call, int64_t result);
void clock_note_clone(Thread *parent, uint64_t clone_flags);

// Says whether another process of the run has made a system call since the thread began its own.
bool clock_has_company(const Thread *thread);

void clock_wait_until(Thread *thread, uint64_t time_ns);

// After a wait that another process may have ended: catches up with all of them.
void clock_catch_up(Thread *thread);

bool clock_is_processor_time(int id);

// What the kernel says, or 0 if it has no such clock.
uint64_t clock_real(int id);

// Returns false for a time that the kernel would refuse.
bool ns_from_timespec(struct timespec time, uint64_t *ns);

static inline struct timespec timespec_from_ns(uint64_t ns) {
  return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static inline struct timeval timeval_from_ns(uint64_t ns) {
  return (struct timeval){(time_t)(ns / NS_PER_S), (suseconds_t)(ns % NS_PER_S / NS_PER_US)};
}

static inline uint64_t ns_until(uint64_t deadline, uint64_t now) {
  return deadline > now ? deadline - now : 0;
}
