#include "translator/repeatable/clock_calls.h"

#include "translator/guest/memory.h"
#include "translator/repeatable/caveats.h"
#include "translator/repeatable/clock.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/wait.h>

enum { NS_IN_TICK = NS_PER_S / 100 }; // Of times().

// A null address asks for nothing.
static int64_t answer(uint64_t address, const void *value, size_t size, int64_t result) {
  return !address || guest_write(address, value, size) ? result : -EFAULT;
}

static uint64_t read_clock(Thread *thread, int id) {
  clock_read(thread);
  return clock_value(id);
}

// Leaves clocks that are always there to us. The kernel knows which others exist.
static int64_t check_clock(int id) {
  bool is_usual = id >= 0 && id <= CLOCK_BOOTTIME;
  return is_usual ? 0 : SYSTEM_CALL(SYS_clock_getres, id);
}

static int64_t get_time(Thread *thread, int id, uint64_t address) {
  int64_t error = check_clock(id);
  struct timespec time = timespec_from_ns(read_clock(thread, id));
  return error ? error : guest_write(address, &time, sizeof time) ? 0 : -EFAULT;
}

static int64_t get_resolution(int id, uint64_t address) {
  int64_t error = check_clock(id);
  return error ? error : answer(address, &(struct timespec){0, 1}, sizeof(struct timespec), 0);
}

static int64_t get_time_of_day(Thread *thread, const uint64_t *arguments) {
  struct timeval time = timeval_from_ns(read_clock(thread, CLOCK_REALTIME));
  return answer(arguments[0], &time, sizeof time,
                answer(arguments[1], &(struct timezone){0}, sizeof(struct timezone), 0));
}

static int64_t get_seconds(Thread *thread, uint64_t address) {
  int64_t seconds = (int64_t)(read_clock(thread, CLOCK_REALTIME) / NS_PER_S);
  return answer(address, &seconds, sizeof seconds, seconds);
}

static int64_t get_times(Thread *thread, uint64_t address) {
  struct tms times = {.tms_utime =
                          (clock_t)(read_clock(thread, CLOCK_PROCESS_CPUTIME_ID) / NS_IN_TICK)};
  return answer(address, &times, sizeof times, (int64_t)(clock_now() / NS_IN_TICK));
}

static struct rusage usage_of(uint64_t processor_time_ns) {
  enum { RESIDENT_KIBIBYTES = 64 * 1024 };
  return (struct rusage){.ru_utime = timeval_from_ns(processor_time_ns),
                         .ru_maxrss = RESIDENT_KIBIBYTES};
}

static int64_t get_usage(Thread *thread, int who, uint64_t address) {
  if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
    return -EINVAL;
  struct rusage usage =
      usage_of(who == RUSAGE_CHILDREN ? 0 : read_clock(thread, CLOCK_PROCESS_CPUTIME_ID));
  return guest_write(address, &usage, sizeof usage) ? 0 : -EFAULT;
}

static int64_t get_system_facts(Thread *thread, uint64_t address) {
  struct sysinfo real = {0};
  SYSTEM_CALL(SYS_sysinfo, WORD(&real));
  struct sysinfo shown = {.uptime = (long)(clock_read(thread) / NS_PER_S),
                          .totalram = real.totalram,
                          .freeram = real.totalram / 2,
                          .procs = 1,
                          .mem_unit = real.mem_unit};
  return guest_write(address, &shown, sizeof shown) ? 0 : -EFAULT;
}

static bool has_reaped(const SystemCall *call, int64_t result) {
  const uint64_t *arguments = call->arguments;
  if (call->number == SYS_wait4) {
    int status = 0;
    return result > 0 && (!arguments[1] || guest_read(&status, arguments[1], sizeof status)) &&
           !WIFSTOPPED(status) && !WIFCONTINUED(status);
  }
  siginfo_t info = {.si_code = CLD_EXITED};
  return result == 0 && (!arguments[2] || guest_read(&info, arguments[2], sizeof info)) &&
         info.si_code >= CLD_EXITED && info.si_code <= CLD_DUMPED;
}

static int64_t wait_for_child(Thread *thread, const SystemCall *call, CallRunner *run) {
  int64_t result = run(thread, call);
  bool is_waitid = call->number == SYS_waitid;
  if (!has_reaped(call, result)) {
    if (result == 0 && call->arguments[2 + is_waitid] & WNOHANG)
      caveat_note(CAVEAT_POLLED_CHILD);
    return result;
  }
  if (!is_waitid || !(call->arguments[3] & WNOWAIT))
    caveats_note_reaped();
  clock_catch_up(thread);
  struct rusage usage = usage_of(0);
  return answer(call->arguments[3 + is_waitid], &usage, sizeof usage, result);
}

int64_t clock_calls_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  const uint64_t *arguments = call->arguments;
  const uint32_t first = 0;
  switch ((int)call->number) {
  case SYS_clock_gettime:
    return get_time(thread, (int)arguments[0], arguments[1]);
  case SYS_clock_getres:
    return get_resolution((int)arguments[0], arguments[1]);
  case SYS_gettimeofday:
    return get_time_of_day(thread, arguments);
  case SYS_time:
    return get_seconds(thread, arguments[0]);
  case SYS_times:
    return get_times(thread, arguments[0]);
  case SYS_getrusage:
    return get_usage(thread, (int)arguments[0], arguments[1]);
  case SYS_sysinfo:
    return get_system_facts(thread, arguments[0]);
  case SYS_getcpu:
    return answer(arguments[0], &first, sizeof first,
                  answer(arguments[1], &first, sizeof first, 0));
  default:
    return wait_for_child(thread, call, run);
  }
}
