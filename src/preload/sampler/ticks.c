#include "preload/sampler/ticks.h"

#include "base/time_units.h"
#include "preload/common/interrupted.h"
#include "preload/common/system.h"
#include "preload/sampler/outbox.h"

#include <errno.h>
#include <sys/uio.h>

// The kernel's clocks of the calling thread that count its ticks: all, and those in user code.
enum { CLOCK_THREAD_TICKS = -4, CLOCK_THREAD_USER_TICKS = -3 };

enum {
  NO_TIMER = -1,
  COPY_BYTES_PER_TICK = 512 << 10,
  FOREIGN_STACK_PAGES = 15,
  ADDRESS_BITS = 48,
  TICK_MARK = 0x7143, // Above the ticker's address, in the signal's value.
};

static __thread Ticker *own_ticker;

static CpuTime read_ticks(void) {
  int64_t user_ns = outbox_read_clock(CLOCK_THREAD_USER_TICKS);
  return (CpuTime){user_ns, outbox_read_clock(CLOCK_THREAD_TICKS) - user_ns};
}

void ticks_start(Ticker *ticker) {
  *ticker = (Ticker){.thread_id = (uint32_t)SYSTEM_CALL(SYS_gettid, 0),
                     .timer = NO_TIMER,
                     .bounds = ticker->bounds,
                     .last = read_ticks(),
                     .last_cpu_ns = outbox_read_clock(CLOCK_THREAD_CPUTIME_ID)};
  AgentSession *shared = session;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = TICK_SIGNAL,
                           .sigev_value.sival_ptr =
                               (void *)(WORD(ticker) | (uintptr_t)TICK_MARK << ADDRESS_BITS),
                           ._sigev_un._tid = (pid_t)ticker->thread_id};
  if (!shared ||
      SYSTEM_CALL(SYS_timer_create, CLOCK_THREAD_TICKS, WORD(&event), WORD(&ticker->timer)) != 0)
    return;
  own_ticker = ticker;
  struct timespec period = {shared->period_ns / NS_PER_S, shared->period_ns % NS_PER_S};
  SYSTEM_CALL(SYS_timer_settime, ticker->timer, 0, WORD((&(struct itimerspec){period, period})));
}

static void delete_timer(Ticker *ticker) {
  int timer = __atomic_exchange_n(&ticker->timer, NO_TIMER, __ATOMIC_RELAXED);
  if (timer != NO_TIMER)
    SYSTEM_CALL(SYS_timer_delete, timer);
}

void ticks_stop(Ticker *ticker) {
  own_ticker = NULL;
  delete_timer(ticker);
}

// Both fail in a child of vfork, which has no timers, and then change nothing.
void ticks_pause(void) {
  static const struct itimerspec NEVER;
  Ticker *ticker = own_ticker;
  if (session && ticker && !ticker->is_paused)
    ticker->is_paused = SYSTEM_CALL(SYS_timer_settime, ticker->timer, 0, WORD(&NEVER),
                                    WORD(&ticker->remaining)) == 0;
}

void ticks_resume(void) {
  Ticker *ticker = own_ticker;
  if (!session || !ticker || !ticker->is_paused)
    return;
  ticker->remaining.it_value.tv_nsec |= 1; // Nothing at all would leave it stopped.
  ticker->is_paused =
      SYSTEM_CALL(SYS_timer_settime, ticker->timer, 0, WORD(&ticker->remaining)) != 0;
}

// The kernel stops at the first page that cannot be read, where a plain read would fault.
static long read_pieces(void *to, size_t size, const struct iovec *pieces, size_t count) {
  return SYSTEM_CALL(SYS_process_vm_readv, SYSTEM_CALL(SYS_gettid, 0),
                     WORD((&(struct iovec){to, size})), 1, WORD(pieces), count);
}

static size_t read_safely(void *to, size_t size, const struct iovec *pieces, size_t count) {
  long copied = read_pieces(to, size, pieces, count);
  return copied > 0 ? (size_t)copied : 0;
}

// It may hold the guard pages of coroutines. And a frame that is yet untouched may lie below the
// first thread's stack, which grows when a system call reads there, even one that then fails.
static size_t copy_own_stack(char *to, uint64_t address, size_t size) {
  enum { NO_OPERATION = -1 };
  struct iovec whole = {(void *)address, size};
  long copied = read_pieces(to, size, &whole, 1);
  if (copied == -EFAULT) {
    SYSTEM_CALL(SYS_rt_sigprocmask, NO_OPERATION, address, 0, sizeof(uint64_t));
    return read_safely(to, size, &whole, 1);
  }
  if (copied < 0) // The call is denied.
    __builtin_memcpy(to, whole.iov_base, size);
  return copied < 0 ? size : (size_t)copied;
}

// That of a coroutine or a signal handler, whose top is unknown.
static size_t copy_foreign_stack(char *to, uint64_t address) {
  struct iovec pages[FOREIGN_STACK_PAGES];
  for (size_t i = 0; i < FOREIGN_STACK_PAGES; address += pages[i++].iov_len)
    pages[i] = (struct iovec){(void *)address, SMALLEST_PAGE - address % SMALLEST_PAGE};
  return read_safely(to, FOREIGN_STACK_PAGES * SMALLEST_PAGE, pages, FOREIGN_STACK_PAGES);
}

static uint64_t find_held_lock(const AgentSession *shared, const Ticker *ticker) {
  for (const WatchedLock *lock = shared->watched; lock < shared->watched + AGENT_WATCHED_LOCKS;
       lock++) {
    uint64_t address = lock->address;
    uint32_t owner = 0;
    struct iovec field = {(void *)(address + MUTEX_OWNER_OFFSET), sizeof owner};
    if (lock->process_id == own_process_id && read_safely(&owner, sizeof owner, &field, 1) &&
        owner == ticker->thread_id)
      return address;
  }
  return 0;
}

static void copy_registers(Message *message, const ucontext_t *saved) {
  message->pc = interrupted_pc(saved);
  message->known_registers = (uint32_t)((UINT64_C(1) << PROCESSOR_REGISTER_COUNT) - 1);
  for (unsigned i = 0; i < PROCESSOR_REGISTER_COUNT; i++)
    message->registers[i] = interrupted_register(saved, i);
}

// `depth` is 0 on a foreign stack.
static void send_sample(const Ticker *ticker, const ucontext_t *saved, size_t depth, CpuTime time,
                        uint64_t held_lock) {
  Draft draft =
      outbox_claim(MESSAGE_SAMPLE, ticker->thread_id, depth ?: FOREIGN_STACK_PAGES * SMALLEST_PAGE);
  Message *message = draft.slot.message;
  if (!message)
    return;
  message->user_ns = time.user_ns;
  message->system_ns = time.system_ns;
  message->held_lock = held_lock;
  copy_registers(message, saved);
  uint64_t pointer = interrupted_register(saved, DWARF_STACK_POINTER);
  message->size = depth ? copy_own_stack(message->bytes, pointer, depth)
                        : copy_foreign_stack(message->bytes, pointer);
  outbox_send(draft);
}

// A large stack is copied at some ticks only, and then stands for the others that were large.
static bool may_copy(Ticker *ticker, size_t depth, CpuTime *time) {
  if (depth <= COPY_BYTES_PER_TICK)
    return true;
  ticker->deferred.user_ns += time->user_ns;
  ticker->deferred.system_ns += time->system_ns;
  bool may = ticker->copy_credit <= COPY_BYTES_PER_TICK;
  ticker->copy_credit += (may ? depth : 0) - COPY_BYTES_PER_TICK;
  if (may) {
    *time = ticker->deferred;
    ticker->deferred = (CpuTime){0};
  }
  return may;
}

// On a crowded machine a thread may yield just before most ticks, so a sample stands for the time
// that was really used since the last. The ticks divide that between program and kernel. The first
// sample also stands for like threads that ended before any tick.
static CpuTime weigh(Ticker *ticker) {
  CpuTime now = read_ticks();
  CpuTime time = {now.user_ns - ticker->last.user_ns, now.system_ns - ticker->last.system_ns};
  int64_t ticked_ns = time.user_ns + time.system_ns;
  int64_t cpu_ns = outbox_read_clock(CLOCK_THREAD_CPUTIME_ID),
          used_ns = cpu_ns - ticker->last_cpu_ns;
  ticker->last = now;
  ticker->last_cpu_ns = cpu_ns;
  if (ticked_ns <= 0 || (!ticker->has_ticked && used_ns < ticked_ns))
    return time;
  int64_t system_ns = (int64_t)((double)used_ns * ((double)time.system_ns / (double)ticked_ns));
  return (CpuTime){used_ns - system_ns, system_ns};
}

static void take_sample(const AgentSession *shared, Ticker *ticker, const ucontext_t *saved) {
  CpuTime time = weigh(ticker);
  size_t depth = stack_depth(ticker->bounds, interrupted_register(saved, DWARF_STACK_POINTER));
  if (shared->perf_copy_size && depth <= shared->perf_copy_size)
    time = (CpuTime){.system_ns = shared->perf_sees_kernel ? 0 : time.system_ns};
  depth = depth < LARGEST_STACK_COPY ? depth : LARGEST_STACK_COPY;
  // Perf events tell neither what a thread holds, nor anything of one that ends within a period.
  uint64_t held_lock = find_held_lock(shared, ticker);
  bool is_wanted = time.user_ns > 0 || time.system_ns > 0 || held_lock || !ticker->has_ticked;
  ticker->has_ticked = true;
  if (is_wanted && may_copy(ticker, depth, &time))
    send_sample(ticker, saved, depth, time, held_lock);
}

bool ticks_handle(const siginfo_t *signal, const ucontext_t *context) {
  uintptr_t value = WORD(signal->si_value.sival_ptr);
  if (signal->si_code != SI_TIMER || value >> ADDRESS_BITS != TICK_MARK)
    return false;
  Ticker *ticker = (Ticker *)(value ^ (uintptr_t)TICK_MARK << ADDRESS_BITS);
  const AgentSession *shared = session;
  if (shared && shared->is_over)
    delete_timer(ticker);
  else if (shared)
    take_sample(shared, ticker, context);
  return true;
}
