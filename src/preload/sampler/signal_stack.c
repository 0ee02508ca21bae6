#include "preload/sampler/signal_stack.h"

#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/signals.h"

#include <signal.h>

// The kernel's frame for a signal takes nearly 4 KiB with AVX-512.
enum { KERNELS_LEAST_SIZE = 2 << 10, ROOM_FOR_TICK = 6 << 10, ROOM_FOR_NESTED_TICK = 32 << 10 };

DECLARE_NEXT(sigaltstack)

static __thread stack_t ours;
static __thread stack_t displaced; // What the program believes it has, while it has ours.

static const stack_t NONE = {.ss_flags = SS_DISABLE};

void signal_stack_lend(void *memory, size_t size) {
  ours = (stack_t){.ss_sp = memory, .ss_size = size};
  displaced = NONE;
  SYSTEM_CALL(SYS_sigaltstack, WORD(&ours));
}

bool signal_stack_take_back(void) {
  stack_t current = {0};
  SYSTEM_CALL(SYS_sigaltstack, 0, WORD(&current));
  if (current.ss_sp == ours.ss_sp && SYSTEM_CALL(SYS_sigaltstack, WORD(&displaced)) != 0)
    return false;
  ours = (stack_t){0};
  return true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED int sigaltstack(const stack_t *stack, stack_t *previous) {
  if (!ours.ss_sp)
    return next_sigaltstack()(stack, previous);
  stack_t wanted = stack && !(stack->ss_flags & SS_DISABLE) ? *stack : NONE, before;
  bool keeps_ours = wanted.ss_flags == SS_DISABLE ||
                    (wanted.ss_size >= KERNELS_LEAST_SIZE && wanted.ss_size < ROOM_FOR_TICK);
  if (!keeps_ours && wanted.ss_size < ROOM_FOR_NESTED_TICK)
    signals_spare_alternate_stacks();
  if (next_sigaltstack()(stack && keeps_ours ? &ours : stack, &before) != 0)
    return -1;
  if (before.ss_sp == ours.ss_sp)
    before = (stack_t){displaced.ss_sp, displaced.ss_flags ?: before.ss_flags, displaced.ss_size};
  if (previous)
    *previous = before;
  if (stack)
    displaced = wanted;
  return 0;
}
