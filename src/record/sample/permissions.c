#include "record/sample/permissions.h"

#include "record/proc.h"
#include "record/sample/collect/perf_events.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#define PARANOID "kernel.perf_event_paranoid"
#define SCOPE "kernel.yama.ptrace_scope"

enum { NO_SETTING = -2, LINE_SIZE = 256, SCOPE_LOCKED = 3 };

int permissions_try_perf(PerfRight right) {
  return perf_events_try_clock(right == RIGHT_WHOLE_SYSTEM ? PERF_ALL_THREADS : PERF_OWN_CHILDREN,
                               right == RIGHT_KERNEL);
}

bool permissions_have_counters(void) {
  SampledEvent cycles = {NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
                         .excludes_kernel = true};
  return perf_events_try(&cycles, PERF_OWN_CHILDREN) == 0;
}

static bool is_filtered(void) {
  return prctl(PR_GET_SECCOMP) > 0;
}

// A filter of system calls is a container's, and so is root without capabilities. CAP_PERFMON opens
// the filter, but overrules the setting only for root, and not at the levels that Debian and Ubuntu
// have added.
Obstacle permissions_explain_perf(Arena *arena, PerfRight right, int error_number) {
  static const long HIGHEST_LEVELS[] = {
      [RIGHT_OWN_PROGRAMS] = 2, [RIGHT_KERNEL] = 1, [RIGHT_WHOLE_SYSTEM] = 0};
  const Str in_container = STR("docker run --cap-add PERFMON ...");
  long level = proc_read_setting("kernel/perf_event_paranoid", NO_SETTING);
  if (error_number == ENOMEM)
    return (Obstacle){STR("no more memory may be locked for their buffers"),
                      STR("sudo sysctl kernel.perf_event_mlock_kb=8192")};
  if (error_number == EMFILE)
    return (Obstacle){STR("`ulimit -Hn` allows too few descriptors"), STR("")};
  if (level == NO_SETTING)
    return (Obstacle){STR("this kernel has none"), STR("")};
  Str lowering = str_format(arena, "sudo sysctl " PARANOID "=%ld", HIGHEST_LEVELS[right]);
  bool must_lower = level > HIGHEST_LEVELS[geteuid() ? right : RIGHT_OWN_PROGRAMS];
  int plainest_failure = permissions_try_perf(RIGHT_OWN_PROGRAMS);
  if (is_filtered() && plainest_failure && plainest_failure != EACCES)
    return (Obstacle){STR("a seccomp filter denies them, as in a container"),
                      must_lower ? str_format(arena, "%s && %s", lowering.data, in_container.data)
                                 : in_container};
  if (level <= HIGHEST_LEVELS[right] || (error_number != EACCES && error_number != EPERM))
    return (Obstacle){str_format(arena, "perf_event_open fails: %s", strerror(error_number)),
                      is_filtered() ? in_container : STR("")};
  return (Obstacle){str_format(arena, PARANOID " is %ld", level),
                    must_lower ? lowering : in_container};
}

bool permissions_may_inspect(pid_t process) {
  char line[LINE_SIZE];
  return proc_read_start(0, (uint32_t)process, "syscall", line, sizeof line) ||
         (errno != EACCES && errno != EPERM);
}

Obstacle permissions_explain_inspecting(Arena *arena, const char *recorder, pid_t process) {
  long scope = proc_read_setting("kernel/yama/ptrace_scope", 0);
  struct stat status;
  if (scope >= SCOPE_LOCKED)
    return (Obstacle){STR(SCOPE " is 3, which only a reboot undoes"), STR("")};
  if (!geteuid())
    return (Obstacle){STR("root lacks CAP_SYS_PTRACE here"),
                      STR("docker run --cap-add SYS_PTRACE ...")};
  bool is_foreign = process &&
                    stat(str_format(arena, "/proc/%d/syscall", process).data, &status) == 0 &&
                    status.st_uid != geteuid();
  if (scope && !is_foreign)
    return (Obstacle){str_format(arena, SCOPE " is %ld", scope), STR("sudo sysctl " SCOPE "=0")};
  return (Obstacle){STR("the process is another user's, or is privileged"),
                    process ? str_format(arena, "sudo quern %s -p %d", recorder, process)
                            : str_format(arena, "sudo quern %s ...", recorder)};
}

Obstacle permissions_explain_stopping(Arena *arena, const char *recorder, pid_t process) {
  bool is_call_denied = ptrace(PTRACE_INTERRUPT, getpid(), NULL, NULL) != 0 && errno != ESRCH;
  if (is_call_denied)
    return (Obstacle){STR("a seccomp filter denies ptrace, as in a container"),
                      STR("docker run --cap-add SYS_PTRACE ...")};
  Obstacle obstacle = permissions_explain_inspecting(arena, recorder, process);
  obstacle.cause = str_format(arena, "a debugger has them, or %s", obstacle.cause.data);
  return obstacle;
}

const char *obstacle_text(Arena *arena, Obstacle obstacle) {
  return str_format(arena, "%.*s%s%.*s", STR_ARGS(obstacle.cause),
                    obstacle.command.size ? "; to allow it: " : "", STR_ARGS(obstacle.command))
      .data;
}
