#include "translator/kernel/user_dispatch.h"

#include "translator/guest/memory.h"
#include "translator/kernel/signal_catch.h"

#include <errno.h>
#include <linux/audit.h>
#include <sys/prctl.h>

int64_t user_dispatch_change(Thread *thread, const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  UserDispatch wanted = {arguments[2], arguments[3], arguments[4],
                         arguments[1] == PR_SYS_DISPATCH_ON};
  bool is_valid = wanted.is_on ? !wanted.start || wanted.start + wanted.size > wanted.start
                               : !(arguments[1] | wanted.start | wanted.size | wanted.selector);
  if (!is_valid)
    return -EINVAL;
  thread->user_dispatch = wanted;
  return 0;
}

bool user_dispatch_diverts(const Thread *thread) {
  const UserDispatch *dispatch = &thread->user_dispatch;
  if (!dispatch->is_on || thread->pc - dispatch->start < dispatch->size)
    return false;
  char state = SYSCALL_DISPATCH_FILTER_BLOCK;
  if (dispatch->selector)
    guest_read(&state, dispatch->selector, sizeof state);
  return state != SYSCALL_DISPATCH_FILTER_ALLOW;
}

bool user_dispatch_raise(Thread *thread) {
  enum { CODE_USER_DISPATCH = 2 };
  if (!signal_raise_fault(thread, SIGSYS, CODE_USER_DISPATCH, thread->pc))
    return false;
  thread->pending.info.si_syscall = (int)thread->registers[RAX];
  thread->pending.info.si_arch = AUDIT_ARCH_X86_64;
  thread->pending.resume_flag = 0;
  return true;
}
