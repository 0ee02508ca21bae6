// The agent leaves a process that limits itself in a way that it would not fit.
#include "preload/common/exec_hook.h"
#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/threads.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

enum { PRCTL_ARGUMENTS = 4 };

DECLARE_NEXT(prctl)
DECLARE_NEXT(mlockall)
DECLARE_NEXT(prlimit64)

static bool withdraw(void) {
  if (!session || outbox_is_borrowed())
    return false;
  threads_take_leave(MESSAGE_WITHDRAWS);
  exec_hook_retire();
  session = NULL;
  return true;
}

// Another thread might be writing to the session.
static bool give_back_memory(void) {
  AgentSession *shared = session;
  return __libc_single_threaded && withdraw() && SYSTEM_CALL(SYS_shmdt, WORD(shared)) == 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

// A program that confines itself might be killed for our system calls.
EXPORTED int prctl(int option, ...) {
  unsigned long values[PRCTL_ARGUMENTS];
  va_list list;
  va_start(list, option);
  for (size_t i = 0; i < PRCTL_ARGUMENTS; i++)
    values[i] = va_arg(list, unsigned long);
  va_end(list);
  if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
    withdraw();
  return next_prctl()(option, values[0], values[1], values[2], values[3]);
}

EXPORTED int mlockall(int flags) {
  int result = next_mlockall()(flags);
  return result && errno == ENOMEM && give_back_memory() ? next_mlockall()(flags) : result;
}

EXPORTED int prlimit64(pid_t process, enum __rlimit_resource resource, const struct rlimit64 *limit,
                       struct rlimit64 *previous) {
  int result = next_prlimit64()(process, resource, limit, previous);
  if (!result && !process && resource == RLIMIT_AS && limit &&
      limit->rlim_cur < PRELOAD_LEAST_ADDRESS_SPACE)
    give_back_memory();
  return result;
}

EXPORTED int prlimit(pid_t process, enum __rlimit_resource resource, const struct rlimit *limit,
                     struct rlimit *previous) {
  return prlimit64(process, resource, (const struct rlimit64 *)limit, (struct rlimit64 *)previous);
}

EXPORTED int setrlimit64(enum __rlimit_resource resource, const struct rlimit64 *limit) {
  return prlimit64(0, resource, limit, NULL);
}

EXPORTED int setrlimit(enum __rlimit_resource resource, const struct rlimit *limit) {
  return prlimit(0, resource, limit, NULL);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
