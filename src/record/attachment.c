#include "record/attachment.h"

#include "record/clock.h"
#include "record/proc.h"

#include <sys/signalfd.h>

enum { CHECK_INTERVAL_NS = 10 * NS_PER_MS };

static sigset_t ending_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  return signals;
}

void attachment_prepare(void) {
  sigset_t signals = ending_signals();
  sigprocmask(SIG_BLOCK, &signals, NULL);
}

int attachment_open_signals(void) {
  sigset_t signals = ending_signals();
  return signalfd(-1, &signals, SFD_CLOEXEC);
}

// The first thread may have ended before the others. Returns 0 if all have.
static pid_t find_living_thread(pid_t process) {
  ThreadStatus status;
  if (proc_read_status((uint32_t)process, &status) && status.state != 'Z')
    return process;
  AUTO_VEC Ids threads = proc_list((uint32_t)process);
  VEC_EACH (id, &threads)
    if (proc_read_status(*id, &status) && status.state != 'Z')
      return (pid_t)*id;
  return 0;
}

bool attachment_find(pid_t *process, pid_t *thread, Error *error) {
  ThreadStatus status;
  if (!proc_read_status((uint32_t)*process, &status) ||
      !(*thread = find_living_thread((pid_t)status.process_id)))
    return error_set(error, "cannot attach: there is no running process %d", *process);
  *process = (pid_t)status.process_id;
  return true;
}

void attachment_await_end(pid_t process, int64_t duration_ns) {
  sigset_t signals = ending_signals();
  int64_t end_ns = clock_now_ns() + MIN(duration_ns ?: INT64_MAX, INT64_MAX / 2);
  for (int64_t left_ns; (left_ns = end_ns - clock_now_ns()) > 0;)
    if (sigtimedwait(&signals, NULL, &(struct timespec){0, MIN(left_ns, CHECK_INTERVAL_NS)}) > 0 ||
        (process && !find_living_thread(process)))
      return;
}
