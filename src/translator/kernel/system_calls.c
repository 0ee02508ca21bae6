#include "translator/kernel/system_calls.h"

#include "translator/cache/flush.h"
#include "translator/cache/translate.h"
#include "translator/evidence/transfers.h"
#include "translator/guest/collection.h"
#include "translator/guest/memory.h"
#include "translator/guest/presence.h"
#include "translator/heap/telling.h"
#include "translator/host/channel.h"
#include "translator/host/limits.h"
#include "translator/kernel/clone.h"
#include "translator/kernel/exec.h"
#include "translator/kernel/legacy_calls.h"
#include "translator/kernel/lifetime.h"
#include "translator/kernel/mappings.h"
#include "translator/kernel/paths.h"
#include "translator/kernel/rseq.h"
#include "translator/kernel/signal_actions.h"
#include "translator/kernel/signal_frame.h"
#include "translator/kernel/signal_mask.h"
#include "translator/kernel/system_call_costs.h"
#include "translator/kernel/user_dispatch.h"
#include "translator/repeatable/repeatable.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sys/prctl.h>

// A result for a call that has set every register itself.
enum { CALL_SET_REGISTERS = CALL_TO_RESTART - 1 };

static int64_t set_base(uint64_t *base, uint64_t value) {
  if (value >= END_OF_USER_SPACE)
    return -EPERM;
  *base = value;
  return 0;
}

static int64_t control_architecture(Thread *thread, const SystemCall *call) {
  uint64_t value = call->arguments[1];
  switch ((int)call->arguments[0]) {
  case ARCH_SET_FS:
    return set_base(&thread->fs_base, value);
  case ARCH_SET_GS:
    return set_base(&thread->area->guest_gs_base, value);
  case ARCH_GET_FS:
    return guest_write(value, &thread->fs_base, sizeof value) ? 0 : -EFAULT;
  case ARCH_GET_GS:
    return guest_write(value, &thread->area->guest_gs_base, sizeof value) ? 0 : -EFAULT;
  default:
    return switch_system_call(call, thread);
  }
}

static int64_t control_process(Thread *thread, const SystemCall *call) {
  if (call->arguments[0] == PR_SET_SYSCALL_USER_DISPATCH)
    return user_dispatch_change(thread, call);
  int64_t result = switch_system_call(call, thread);
  if (call->arguments[0] == PR_SET_NAME)
    thread_note_name(thread);
  return result;
}

static int64_t end_thread(Thread *thread, const SystemCall *call) {
  SignalMask mask;
  if (!signal_mask_hold(thread, &mask))
    return CALL_NOT_STARTED;
  signal_mask_set(ALL_SIGNALS);
  if (thread_is_alone())
    lifetime_announce_end(thread);
  thread_exit(thread, call->arguments[0]);
}

static int64_t end_process(Thread *thread, const SystemCall *call) {
  SignalMask mask;
  if (!signal_mask_hold(thread, &mask))
    return CALL_NOT_STARTED;
  signal_mask_set(ALL_SIGNALS);
  lifetime_announce_end(thread);
  int64_t result = system_call(call); // A seccomp filter can make it fail.
  signal_mask_release(thread, mask);
  return result;
}

// Says whether the thread is a whole process, in memory that outlives it.
static bool is_lodger(const Thread *thread) {
  if (thread->home->number != 1 || thread->home == (ThreadArea *)journal->first_area)
    return false;
  bool has_host = false, has_sibling = false;
  system_lock();
  for (const Thread *other = thread_first(); other; other = thread_next(other)) {
    if (other == thread || other->home->state != AREA_RUNNING)
      continue;
    // One that has not begun has no id yet.
    uint32_t id = other->area->process_id;
    has_sibling |= !id || id == thread->area->process_id;
    has_host = true;
  }
  system_unlock();
  return has_host && !has_sibling;
}

// A handler that ends such a wait starts from the wait's mask, which the kernel does not report.
static int64_t wait_with_mask(Thread *thread, const SystemCall *call, uint64_t mask_address) {
  SignalMask mask;
  bool has_mask = mask_address && guest_read(&mask, mask_address, sizeof mask);
  int64_t result = switch_system_call(call, thread);
  if (result == -EINTR && has_mask && thread->pending.number)
    thread->pending.mask_in_effect = mask;
  return result;
}

static int64_t wait_with_boxed_mask(Thread *thread, const SystemCall *call, uint64_t box) {
  uint64_t mask_address = 0;
  if (box)
    guest_read(&mask_address, box, sizeof mask_address);
  return wait_with_mask(thread, call, mask_address);
}

static int64_t follow_unless(uint64_t does_not_follow, Thread *thread, const SystemCall *call,
                             int index) {
  return does_not_follow ? switch_system_call(call, thread) : paths_follow(thread, call, index);
}

static int64_t run_as_usual(Thread *thread, const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  switch ((int)call->number) {
  case SYS_brk:
    return mappings_break(thread, call);
  case SYS_mmap:
    return mappings_map(thread, call);
  case SYS_munmap:
    return mappings_unmap(thread, call);
  case SYS_mprotect:
  case SYS_pkey_mprotect:
    return mappings_protect(thread, call);
  case SYS_mremap:
    return mappings_remap(thread, call);
  case SYS_mlockall:
    return mappings_lock_all(thread, call);
  case SYS_shmat:
    return mappings_attach(thread, call);

  case SYS_rt_sigaction:
    return signal_actions_change(thread, call);
  case SYS_sigaltstack:
    return signal_stack_change(thread, call);
  case SYS_rt_sigreturn:
    return signal_return(thread) ? CALL_SET_REGISTERS : CALL_NOT_STARTED;
  case SYS_rt_sigsuspend:
    return wait_with_mask(thread, call, arguments[0]);
  case SYS_ppoll:
    return wait_with_mask(thread, call, arguments[3]);
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
    return wait_with_mask(thread, call, arguments[4]);
  case SYS_pselect6:
  case SYS_io_pgetevents:
    return wait_with_boxed_mask(thread, call, arguments[5]);
  case SYS_io_uring_enter:
    return arguments[3] & IORING_ENTER_EXT_ARG ? wait_with_boxed_mask(thread, call, arguments[4])
                                               : wait_with_mask(thread, call, arguments[4]);

  case SYS_fork:
  case SYS_vfork:
  case SYS_clone:
  case SYS_clone3:
    return clone_run(thread, call);
  case SYS_execve:
  case SYS_execveat:
    return exec_run(thread, call);
  case SYS_exit:
    return end_thread(thread, call);
  case SYS_exit_group:
    // Ending as a thread gives its counters back.
    return is_lodger(thread) ? end_thread(thread, call) : end_process(thread, call);
  case SYS_arch_prctl:
    return control_architecture(thread, call);
  case SYS_prctl:
    return control_process(thread, call);
  case SYS_setuid:
  case SYS_setreuid:
  case SYS_setresuid:
    channel_admit_user((uint32_t)arguments[call->number == SYS_setuid ? 0 : 1]);
    return switch_system_call(call, thread);
  case SYS_getrlimit:
  case SYS_setrlimit:
  case SYS_prlimit64:
    // A vfork child has limits of its own, but shares the memory where ours are kept.
    return thread->is_vfork_child ? system_call(call) : limits_run(call);
  case SYS_rseq:
    return rseq_register(thread, call);

  case SYS_readlink:
    return paths_read_link(thread, call, 0);
  case SYS_readlinkat:
    return paths_read_link(thread, call, 1);
  case SYS_stat:
    return paths_follow(thread, call, 0);
  case SYS_open:
    return paths_open(thread, call, 0, arguments[1]);
  case SYS_openat:
    return paths_open(thread, call, 1, arguments[2]);
  case SYS_newfstatat:
    return follow_unless(arguments[3] & AT_SYMLINK_NOFOLLOW, thread, call, 1);
  case SYS_statx:
    return follow_unless(arguments[2] & AT_SYMLINK_NOFOLLOW, thread, call, 1);
  default:
    return switch_system_call(call, thread);
  }
}

static int64_t run(Thread *thread, const SystemCall *call) {
  if (user_dispatch_diverts(thread))
    return user_dispatch_raise(thread) ? (int64_t)call->number : CALL_NOT_STARTED;
  return is_repeatable ? repeatable_run_call(thread, call, run_as_usual)
                       : run_as_usual(thread, call);
}

// A signal came first, so the instruction at `pc` has not run after all. A flush may have
// taken the block that counted it, so one that starts there counts it negatively.
static void take_back(Thread *thread) {
  system_lock();
  --*thread_counter(thread, exit_slot(translate_root(thread->pc, thread->function, false), 1));
  thread->area->total--;
  system_unlock();
}

bool system_calls_run(Thread *thread, const Exit *exit) {
  uint64_t *registers = thread->registers;
  SystemCall call = {registers[RAX],
                     {registers[RDI], registers[RSI], registers[RDX], registers[R10], registers[R8],
                      registers[R9]}};
  thread->pc = exit->target;
  thread->function = block_get(exit->block)->function;
  // Counted first, as the call may never return.
  ++*thread_counter(thread, exit->detail);
  thread->area->total += exit_pending(exit);
  bool is_legacy = legacy_calls_convert(thread, &call);
  uint32_t flushes = flush_count();
  thread->area->is_settled = true;
  bool has_costs = journal_events & SYSTEM_CALL_EVENTS;
  SystemCallStart start = has_costs ? system_call_costs_begin(thread) : (SystemCallStart){0};
  // This one closes frames, which the recorder could be reading if the thread were outside.
  bool stays_inside = call.number == SYS_rt_sigreturn;
  if (!stays_inside)
    presence_leave(thread);
  telling_before_system_call(thread, &call);
  int64_t result = run(thread, &call);
  telling_after_system_call(thread, &call, result);
  if (has_costs)
    system_call_costs_stop(&start);
  if (!stays_inside)
    presence_enter(thread);
  thread->area->is_settled = false;
  bool has_changed = collection_is_stale(thread);
  if (has_changed)
    collection_settle(thread);
  if (has_costs && !stays_inside)
    system_call_costs_end(thread, &start, result != CALL_NOT_STARTED);
  transfers_note(thread, &call, result);
  bool has_exit = flush_count() == flushes && !has_changed;

  if (result == CALL_SET_REGISTERS)
    return false;
  if (result != CALL_NOT_STARTED && !is_legacy) {
    registers[RCX] = thread->pc;
    registers[R11] = thread->flags;
  }
  if (result == CALL_NOT_STARTED || result == CALL_TO_RESTART) {
    thread->pc -= SYSTEM_CALL_LENGTH;
    if (result == CALL_NOT_STARTED)
      take_back(thread);
    return false;
  }
  registers[RAX] = result;
  return has_exit;
}
