#include "record/sample/collect/stops.h"

#include "record/clock.h"
#include "record/sample/collect/looks.h"
#include "record/traced.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#define LOWEST_FIRST_STACK UINT64_C(0x7ff000000000)

enum { USUAL_COPY_SIZE = 32 << 10, COPY_GROWTH = 4 };
enum { PAUSE_NS = 10000, EVENT_SHIFT = 8 };

// The calling thread has no children of its own.
enum { TRACEES_AT_ONCE = __WALL | __WNOTHREAD | WNOHANG };

static uint64_t find_held_lock(Roster *roster, const Followed *thread) {
  VEC_EACH (waiter, &roster->threads)
    if ((*waiter)->sight == SIGHT_BLOCKED && (*waiter)->blockage.holder == thread->id &&
        looks_find_holder(roster, *waiter, (*waiter)->blockage.address) == thread->id)
      return (*waiter)->blockage.address;
  return 0;
}

// A thread's descriptor lies just above its stack, and the first thread's stack ends all memory.
static Snapshot *copy_whole_stack(const Followed *thread, const struct user_regs_struct *saved) {
  Registers registers = traced_registers(saved);
  uint64_t pointer = registers.values[registers.machine->stack_pointer];
  uint64_t to_descriptor = traced_thread_pointer((pid_t)thread->id, saved) - pointer;
  size_t size = to_descriptor <= LARGEST_STACK_COPY ? to_descriptor : USUAL_COPY_SIZE;
  for (;; size *= COPY_GROWTH) {
    Snapshot *snapshot = looks_copy_stack(thread, &registers, size);
    if (snapshot->stack_size < size || pointer < LOWEST_FIRST_STACK ||
        size * COPY_GROWTH > LARGEST_STACK_COPY)
      return snapshot;
    free(snapshot);
  }
}

// A thread that was only runnable has used no time to be charged with.
static void take_sample(Roster *roster, Followed *thread) {
  struct user_regs_struct saved;
  ThreadClocks clocks;
  if (!traced_read((pid_t)thread->id, &saved) || traced_was_waiting((pid_t)thread->id, &saved) ||
      !roster_read_clocks(thread, &clocks) || notes_are_piling_up(roster->queue))
    return;
  Note note = roster_note(thread, NOTE_SAMPLE, clock_now_ns());
  note.sample.source = SOURCE_PTRACE;
  note.sample.weight =
      MIN(clocks.running_ns - thread->earlier_running_ns, settings_round_ns(roster->settings));
  note.sample.held_lock = find_held_lock(roster, thread);
  if (note.sample.weight > 0)
    notes_add_snapshot(roster->queue, note, copy_whole_stack(thread, &saved));
}

// A thread that executes a program takes its process's id, and may so be unknown to the roster.
static void release(Roster *roster, siginfo_t change) {
  Followed *thread = roster_thread(roster, (uint32_t)change.si_pid);
  if (change.si_code == CLD_TRAPPED) {
    if (thread && thread->is_seized)
      take_sample(roster, thread);
    // A signal may have stopped it before we did, and is then still to be delivered.
    uintptr_t signal = change.si_status >> EVENT_SHIFT ? 0 : (uintptr_t)change.si_status;
    ptrace(PTRACE_DETACH, change.si_pid, NULL, (void *)signal);
  } else {
    waitid(P_PID, (id_t)change.si_pid, &change, WEXITED | TRACEES_AT_ONCE);
  }
  if (thread)
    thread->is_seized = false;
}

static void seize(Roster *roster, Followed *thread) {
  thread->is_seized = ptrace(PTRACE_SEIZE, thread->id, NULL, NULL) == 0;
  if (thread->is_seized)
    ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
  else if (errno != ESRCH && !roster->troubles.was_denied_stops)
    roster->troubles.was_denied_stops = proc_lives_on(thread->id);
}

// Those that have stopped are always released. The others have until the next round.
void stops_round(Roster *roster, pid_t child) {
  VEC_EACH (thread, &roster->threads)
    if ((*thread)->sight == SIGHT_RUNNING && !(*thread)->is_seized)
      seize(roster, *thread);
  int64_t deadline_ns = clock_now_ns() + settings_round_ns(roster->settings);
  for (siginfo_t change; waitid(P_ALL, 0, &change, WEXITED | WNOWAIT | TRACEES_AT_ONCE) == 0;) {
    bool has_child_ended = child && change.si_pid == child && change.si_code != CLD_TRAPPED;
    if (has_child_ended || (!change.si_pid && clock_now_ns() > deadline_ns))
      return;
    if (change.si_pid)
      release(roster, change);
    else
      nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
  }
  VEC_EACH (thread, &roster->threads)
    (*thread)->is_seized = false;
}
