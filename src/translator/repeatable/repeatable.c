#include "translator/repeatable/repeatable.h"

#include "translator/host/channel.h"
#include "translator/repeatable/addresses.h"
#include "translator/repeatable/caveats.h"
#include "translator/repeatable/clock.h"
#include "translator/repeatable/clock_calls.h"
#include "translator/repeatable/descriptors.h"
#include "translator/repeatable/listings.h"
#include "translator/repeatable/processor.h"
#include "translator/repeatable/randomness.h"
#include "translator/repeatable/timers.h"
#include "translator/repeatable/waits.h"

#include <errno.h>
#include <linux/sched.h>

bool is_repeatable;

void repeatable_init(Continuation continuation) {
  is_repeatable = channel_session()->settings.is_repeatable;
  if (!is_repeatable)
    return;
  clock_init(continuation.now_ns, continuation.idle_ns);
  random_init(continuation.random_state);
  addresses_init();
  processor_init();
}

Continuation repeatable_for_exec(const Thread *thread) {
  return (Continuation){clock_now(), clock_idle(), thread ? thread->repeat.random_state : 0};
}

void repeatable_begin_first(Thread *thread) {
  thread->repeat =
      (ThreadRepeat){.random_state = random_next(NULL), .worked_until_ns = clock_now()};
}

uint64_t repeatable_plan_child(Thread *parent, uint64_t clone_flags) {
  caveats_note_clone(clone_flags & CLONE_THREAD);
  clock_note_clone(parent, clone_flags);
  // Our record of the descriptors goes with the memory. A vfork child leaves it alone.
  if (!(clone_flags & CLONE_VFORK) && !(clone_flags & CLONE_VM) != !(clone_flags & CLONE_FILES))
    descriptors_distrust();
  return random_next(parent);
}

void repeatable_begin_child(Thread *child, uint64_t clone_flags, uint64_t seed) {
  child->repeat = (ThreadRepeat){.random_state = seed, .worked_until_ns = clock_now()};
  if (clone_flags & CLONE_VM)
    return;
  clock_begin_process();
  timers_begin_process();
  caveats_begin_process();
}

void repeatable_note_signal(Thread *thread) {
  const siginfo_t *info = &thread->pending.info;
  bool is_sent = info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE;
  if (!thread->pending.is_fault && !(is_sent && (uint32_t)info->si_pid == thread->area->process_id))
    caveat_note(CAVEAT_SIGNALS);
  timers_settle(thread);
}

static int64_t run_read(Thread *thread, const SystemCall *call, CallRunner *run) {
  DescriptorKind kind = descriptor_kind(thread, (int)call->arguments[0]);
  if (kind == DESCRIPTOR_RANDOM)
    return random_read(thread, call);
  if (kind == DESCRIPTOR_FILE)
    return run(thread, call);
  int64_t result = waits_run(thread, call, run);
  if (kind == DESCRIPTOR_STREAM && result > 0)
    caveat_note(CAVEAT_STREAMS);
  return result;
}

// Linux 5.10 to 5.17 refused these too, so programs go on with `read`.
static int64_t run_splice(Thread *thread, const SystemCall *call, CallRunner *run) {
  int source = (int)call->arguments[call->number == SYS_sendfile];
  return descriptor_kind(thread, source) == DESCRIPTOR_RANDOM ? -EINVAL : run(thread, call);
}

static int64_t run_by_number(Thread *thread, const SystemCall *call, CallRunner *run) {
  int64_t result;
  switch ((int)call->number) {
  case SYS_read:
  case SYS_readv:
  case SYS_pread64:
  case SYS_preadv:
  case SYS_preadv2:
  case SYS_recvfrom:
  case SYS_recvmsg:
  case SYS_recvmmsg:
    return run_read(thread, call, run);
  case SYS_sendfile:
  case SYS_splice:
    return run_splice(thread, call, run);
  case SYS_getrandom:
    return random_get(thread, call);
  case SYS_getdents64:
    return listings_run(thread, call, run);
  case SYS_close:
  case SYS_close_range:
  case SYS_dup2:
  case SYS_dup3:
    return descriptors_close(thread, call, run);
  case SYS_io_uring_setup:
    result = run(thread, call);
    if (result >= 0) {
      descriptors_distrust();
      caveat_note(CAVEAT_RINGS);
    }
    return result;

  case SYS_mmap:
  case SYS_munmap:
  case SYS_mremap:
  case SYS_shmat:
    return addresses_run(thread, call, run);

  case SYS_clock_gettime:
  case SYS_clock_getres:
  case SYS_gettimeofday:
  case SYS_time:
  case SYS_times:
  case SYS_getrusage:
  case SYS_sysinfo:
  case SYS_getcpu:
  case SYS_wait4:
  case SYS_waitid:
    return clock_calls_run(thread, call, run);
  case SYS_alarm:
  case SYS_setitimer:
  case SYS_getitimer:
  case SYS_timer_create:
  case SYS_timer_settime:
  case SYS_timer_gettime:
  case SYS_timer_delete:
  case SYS_timerfd_settime:
  case SYS_timerfd_gettime:
    return timers_run(thread, call, run);
  // The kernel would write the processor's number into the program's memory.
  case SYS_rseq:
    return -ENOSYS;
  default:
    return waits_run(thread, call, run);
  }
}

int64_t repeatable_run_call(Thread *thread, const SystemCall *call, CallRunner *run) {
  caveats_note_call((int)call->number);
  clock_begin_call(thread);
  int64_t result = run_by_number(thread, call, run);
  clock_end_call(thread, call, result);
  return result;
}
