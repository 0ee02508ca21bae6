#include "translator/repeatable/waits.h"

#include "translator/guest/memory.h"
#include "translator/repeatable/caveats.h"
#include "translator/repeatable/clock.h"
#include "translator/repeatable/timers.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/socket.h>

// The kernel's usual timer slack, by which a time-out is late.
enum { LATENESS_NS = 50 * NS_PER_US };

// A shorter call was only slow.
enum { SHORTEST_REAL_WAIT_NS = NS_PER_MS };

enum { US_PER_S = NS_PER_S / NS_PER_US };

// Newer than some systems' headers.
enum { CALL_FUTEX_WAITV = 449, CALL_FUTEX_WAIT = 455, FUTEX_LOCK_PI_MONOTONIC = 13 };

typedef enum { NO_WAIT, UNTIMED, MILLISECONDS, TIMEVAL, TIMESPEC, DEADLINE } Limit;

typedef struct {
  uint8_t limit, index; // How the time-out is given, and in which argument.
  int16_t timed_out;    // The result that says so.
  uint8_t left_index;   // The argument where the kernel writes what is left of it, or 0.
  bool always_tells;    // It does so whatever the result, and not only when interrupted.
  int clock;            // Of a deadline. CLOCK_REALTIME is 0.
} Wait;

static const Wait WAITS[] = {
    [SYS_nanosleep] = {.limit = TIMESPEC, .index = 0, .left_index = 1},
    [SYS_poll] = {.limit = MILLISECONDS, .index = 2},
    [SYS_ppoll] = {.limit = TIMESPEC, .index = 2, .left_index = 2, .always_tells = true},
    [SYS_select] = {.limit = TIMEVAL, .index = 4, .left_index = 4, .always_tells = true},
    [SYS_pselect6] = {.limit = TIMESPEC, .index = 4, .left_index = 4, .always_tells = true},
    [SYS_epoll_wait] = {.limit = MILLISECONDS, .index = 3},
    [SYS_epoll_pwait] = {.limit = MILLISECONDS, .index = 3},
    [SYS_epoll_pwait2] = {.limit = TIMESPEC, .index = 3},
    [SYS_io_getevents] = {.limit = TIMESPEC, .index = 4},
    [SYS_io_pgetevents] = {.limit = TIMESPEC, .index = 4},
    [SYS_rt_sigtimedwait] = {.limit = TIMESPEC, .index = 2, .timed_out = -EAGAIN},
    [SYS_semtimedop] = {.limit = TIMESPEC, .index = 3, .timed_out = -EAGAIN},
    [SYS_mq_timedsend] = {.limit = DEADLINE, .index = 4, .timed_out = -ETIMEDOUT},
    [SYS_mq_timedreceive] = {.limit = DEADLINE, .index = 4, .timed_out = -ETIMEDOUT},
    [SYS_read] = {.limit = UNTIMED},
    [SYS_readv] = {.limit = UNTIMED},
    [SYS_preadv2] = {.limit = UNTIMED},
    [SYS_recvfrom] = {.limit = UNTIMED},
    [SYS_recvmsg] = {.limit = UNTIMED},
    [SYS_recvmmsg] = {.limit = UNTIMED},
    [SYS_accept] = {.limit = UNTIMED},
    [SYS_accept4] = {.limit = UNTIMED},
    [SYS_connect] = {.limit = UNTIMED},
    [SYS_pause] = {.limit = UNTIMED},
    [SYS_rt_sigsuspend] = {.limit = UNTIMED},
    [SYS_msgrcv] = {.limit = UNTIMED},
    [SYS_semop] = {.limit = UNTIMED},
    [SYS_flock] = {.limit = UNTIMED},
    [SYS_io_uring_enter] = {.limit = UNTIMED},
};

static Wait futex_wait(int operation) {
  int clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
  case FUTEX_WAIT:
    return (Wait){TIMESPEC, 3, .timed_out = -ETIMEDOUT};
  case FUTEX_LOCK_PI:
    return (Wait){DEADLINE, 3, -ETIMEDOUT, .clock = CLOCK_REALTIME};
  case FUTEX_WAIT_BITSET:
  case FUTEX_WAIT_REQUEUE_PI:
  case FUTEX_LOCK_PI_MONOTONIC:
    return (Wait){DEADLINE, 3, -ETIMEDOUT, .clock = clock};
  default:
    return (Wait){.limit = NO_WAIT};
  }
}

static Wait wait_of(const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  uint32_t number = (uint32_t)call->number;
  switch (number) {
  case SYS_futex:
    return futex_wait((int)arguments[1]);
  case CALL_FUTEX_WAITV:
    return (Wait){DEADLINE, 3, -ETIMEDOUT, .clock = (int)arguments[4]};
  case CALL_FUTEX_WAIT:
    return (Wait){DEADLINE, 4, -ETIMEDOUT, .clock = (int)arguments[5]};
  case SYS_clock_nanosleep:
    return arguments[1] & TIMER_ABSTIME ? (Wait){DEADLINE, 2, .clock = (int)arguments[0]}
                                        : (Wait){TIMESPEC, 2, .left_index = 3};
  default:
    return number < sizeof WAITS / sizeof *WAITS ? WAITS[number] : (Wait){.limit = NO_WAIT};
  }
}

// Returns FOREVER_NS also for a time-out that the kernel will refuse.
static uint64_t read_limit(Wait wait, uint64_t argument) {
  if (wait.limit == MILLISECONDS)
    return (int)argument < 0 ? FOREVER_NS : WORD((int)argument) * NS_PER_MS;
  struct timespec time;
  uint64_t ns = FOREVER_NS;
  if (wait.limit == UNTIMED || !argument || !guest_read(&time, argument, sizeof time))
    return ns;
  if (wait.limit == TIMEVAL)
    time = (struct timespec){(time_t)(WORD(time.tv_sec) + time.tv_nsec / US_PER_S),
                             time.tv_nsec % US_PER_S * NS_PER_US};
  ns_from_timespec(time, &ns);
  return ns;
}

static void tell_what_is_left(Wait wait, uint64_t address, uint64_t left_ns) {
  struct timespec fine = timespec_from_ns(left_ns);
  struct timeval coarse = timeval_from_ns(left_ns);
  if (address)
    guest_write(address, wait.limit == TIMEVAL ? (void *)&coarse : &fine, sizeof fine);
}

// A socket may have a time-out of its own. Returns 0 if that is not what ended the call.
static uint64_t socket_time_out(const SystemCall *call, int64_t result, uint64_t real_ns) {
  struct timeval time = {0};
  socklen_t size = sizeof time;
  if (result == -EAGAIN && real_ns >= SHORTEST_REAL_WAIT_NS)
    SYSTEM_CALL(SYS_getsockopt, call->arguments[0], SOL_SOCKET, SO_RCVTIMEO, WORD(&time),
                WORD(&size));
  uint64_t ns = WORD(time.tv_sec) * NS_PER_S + WORD(time.tv_usec) * NS_PER_US;
  return real_ns >= ns / 2 ? ns : 0;
}

// A loop whose waits are all ended from outside must still reach its deadline. So their real
// lengths are added up, and pass once they come to the time-out, or without one to a second. Other
// processes of the run bring their own time.
static void owe(Thread *thread, uint64_t start_ns, uint64_t real_ns, uint64_t limit_ns) {
  bool has_company = clock_has_company(thread);
  if (real_ns < SHORTEST_REAL_WAIT_NS / 10 || (has_company && limit_ns == FOREVER_NS))
    return;
  uint64_t *owed = &thread->repeat.owed_ns;
  *owed += real_ns;
  if (*owed < limit_ns && (has_company || *owed < NS_PER_S))
    return;
  clock_wait_until(thread, start_ns + *owed);
  *owed = 0;
  caveat_note(CAVEAT_WAITS);
}

static void end_early(Thread *thread, uint64_t start_ns, uint64_t real_ns, uint64_t limit_ns,
                      bool is_interrupted) {
  bool has_timer_expired = timers_settle(thread);
  // The program goes on to sleep for what is left.
  if (!has_timer_expired && is_interrupted && limit_ns != FOREVER_NS)
    clock_wait_until(thread, start_ns + real_ns);
  else if (!has_timer_expired)
    owe(thread, start_ns, real_ns, limit_ns);
  clock_catch_up(thread);
}

int64_t waits_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  Wait wait = wait_of(call);
  if (wait.limit == NO_WAIT)
    return run(thread, call);
  SystemCall converted = *call;
  uint64_t start = clock_now(), limit = read_limit(wait, call->arguments[wait.index]);
  struct timespec real_deadline;
  if (wait.limit == DEADLINE && limit != FOREVER_NS) {
    limit = ns_until(limit, clock_value(wait.clock));
    real_deadline = timespec_from_ns(clock_real(wait.clock) + limit);
    converted.arguments[wait.index] = WORD(&real_deadline);
  }
  uint64_t real_start = limit ? clock_real(CLOCK_MONOTONIC) : 0;
  int64_t result = run(thread, &converted);
  if (result == CALL_NOT_STARTED)
    return result;
  if (limit != FOREVER_NS && result == wait.timed_out) {
    clock_wait_until(thread, start + limit + (limit ? LATENESS_NS : 0));
    thread->repeat.owed_ns = limit ? 0 : thread->repeat.owed_ns;
    return result;
  }
  uint64_t real = limit ? clock_real(CLOCK_MONOTONIC) - real_start : 0;
  uint64_t own_limit = wait.limit == UNTIMED ? socket_time_out(call, result, real) : 0;
  if (own_limit)
    clock_wait_until(thread, start + own_limit + LATENESS_NS);
  else
    end_early(thread, start, real, limit, result == -EINTR || result == CALL_TO_RESTART);
  if (wait.left_index && limit && limit != FOREVER_NS && (wait.always_tells || result == -EINTR))
    tell_what_is_left(wait, call->arguments[wait.left_index], ns_until(start + limit, clock_now()));
  return result;
}
