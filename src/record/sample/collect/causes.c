#include "record/sample/collect/causes.h"

#include "base/memory.h"

#include <sys/syscall.h>

enum { NONE = -2, SYS_FUTEX_WAIT = 455, SYS_FUTEX_WAITV = 449 };

typedef enum {
  CALL_PLAIN,
  CALL_FUTEX,
  CALL_POLL, // With no descriptors, these two only sleep.
  CALL_SELECT,
} CallShape;

typedef struct {
  long number, number_on_i386;
  WaitCause cause;
  CallShape shape;
} KnownCall;

// Any other call that blocks is taken to wait for a file, a device or a socket.
static const KnownCall CALLS[] = {
    {SYS_futex, 240, WAIT_LOCK, CALL_FUTEX},
    {NONE, 422, WAIT_LOCK, CALL_FUTEX}, // futex_time64
    {SYS_FUTEX_WAIT, SYS_FUTEX_WAIT, WAIT_LOCK, CALL_PLAIN},
    {SYS_FUTEX_WAITV, SYS_FUTEX_WAITV, WAIT_LOCK, CALL_PLAIN},
    {SYS_flock, 143, WAIT_LOCK, CALL_PLAIN},
    {SYS_fcntl, 221, WAIT_LOCK, CALL_PLAIN},
    {SYS_semop, NONE, WAIT_LOCK, CALL_PLAIN},
    {SYS_semtimedop, 420, WAIT_LOCK, CALL_PLAIN},
    {SYS_nanosleep, 162, WAIT_SLEEP, CALL_PLAIN},
    {SYS_clock_nanosleep, 267, WAIT_SLEEP, CALL_PLAIN},
    {NONE, 407, WAIT_SLEEP, CALL_PLAIN}, // clock_nanosleep_time64
    {SYS_ppoll, 309, WAIT_IO, CALL_POLL},
    {SYS_pselect6, 308, WAIT_IO, CALL_SELECT},
    {SYS_wait4, 114, WAIT_CHILD, CALL_PLAIN},
    {NONE, 7, WAIT_CHILD, CALL_PLAIN}, // waitpid
    {SYS_waitid, 284, WAIT_CHILD, CALL_PLAIN},
#ifdef __x86_64__
    {SYS_vfork, 190, WAIT_CHILD, CALL_PLAIN},
    {SYS_pause, 29, WAIT_SLEEP, CALL_PLAIN},
    {SYS_poll, 168, WAIT_IO, CALL_POLL},
    {SYS_select, 142, WAIT_IO, CALL_SELECT},
#endif
    {SYS_clone, 120, WAIT_CHILD, CALL_PLAIN},
    {SYS_clone3, SYS_clone3, WAIT_CHILD, CALL_PLAIN},
    {SYS_restart_syscall, 0, WAIT_OTHER, CALL_PLAIN},
    {SYS_rt_sigsuspend, 179, WAIT_OTHER, CALL_PLAIN},
    {SYS_rt_sigtimedwait, 177, WAIT_OTHER, CALL_PLAIN},
    {SYS_kill, 37, WAIT_OTHER, CALL_PLAIN},
    {SYS_tgkill, 270, WAIT_OTHER, CALL_PLAIN},
    {SYS_mmap, 192, WAIT_OTHER, CALL_PLAIN},
    {SYS_munmap, 91, WAIT_OTHER, CALL_PLAIN},
    {SYS_mremap, 163, WAIT_OTHER, CALL_PLAIN},
    {SYS_mprotect, 125, WAIT_OTHER, CALL_PLAIN},
    {SYS_madvise, 219, WAIT_OTHER, CALL_PLAIN},
    {SYS_brk, 45, WAIT_OTHER, CALL_PLAIN},
    {SYS_membarrier, 375, WAIT_OTHER, CALL_PLAIN},
    {SYS_sched_setaffinity, 241, WAIT_OTHER, CALL_PLAIN},
    {SYS_execve, 11, WAIT_OTHER, CALL_PLAIN},
    {SYS_exit, 1, WAIT_OTHER, CALL_PLAIN},
    {SYS_exit_group, 252, WAIT_OTHER, CALL_PLAIN},
};

Blockage cause_of_call(const Machine *machine, long number,
                       const uint64_t arguments[SYSTEM_CALL_ARGUMENTS]) {
  const KnownCall *call = CALLS, *end = CALLS + COUNT_OF(CALLS);
  while (call < end && (machine == &MACHINE_I386 ? call->number_on_i386 : call->number) != number)
    call++;
  if (call == end)
    return (Blockage){.cause = WAIT_IO};
  if (call->shape == CALL_FUTEX)
    return (Blockage){.cause = WAIT_LOCK,
                      .is_futex = true,
                      .address = arguments[0],
                      .operation = (uint32_t)arguments[1],
                      .expected = (uint32_t)arguments[2]};
  bool only_sleeps = (call->shape == CALL_POLL && !(uint32_t)arguments[1]) ||
                     (call->shape == CALL_SELECT && !(uint32_t)arguments[0]);
  return (Blockage){.cause = only_sleeps ? WAIT_SLEEP : call->cause};
}
