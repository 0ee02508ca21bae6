// A timer on each thread's CPU time, and the samples that its signal takes.
//
// The kernel raises the signal only on the way back to user code, so it interrupts no system call.
#pragma once
#include "preload/sampler/protocol.h"

#include <signal.h>
#include <time.h>
#include <ucontext.h>

// It is ignored by default, so no program dies of a tick, whatever it does to our handler.
enum { TICK_SIGNAL = SIGURG };

typedef struct {
  int64_t user_ns, system_ns;
} CpuTime;

typedef struct {
  uint32_t thread_id;
  int timer;
  bool has_ticked;
  bool is_paused;
  struct itimerspec remaining; // At the pause.
  StackBounds bounds;
  CpuTime last; // By ticks.
  int64_t last_cpu_ns;
  CpuTime deferred; // Of ticks that found a stack too large to copy each time.
  uint64_t copy_credit;
} Ticker;

// For the calling thread, whose `bounds` are set.
void ticks_start(Ticker *ticker);
void ticks_stop(Ticker *ticker);

// For as long as the calling thread blocks the signal, when a tick would be seen pending.
void ticks_pause(void);
void ticks_resume(void);

// Returns false if the signal was no tick.
bool ticks_handle(const siginfo_t *signal, const ucontext_t *context);
