#include "translator/kernel/system_call_costs.h"

#include "base/time_units.h"
#include "translator/host/table.h"

#include <time.h>

static Table slots;

static int64_t read_clock(clockid_t clock, EventKind event) {
  struct timespec now = {0};
  // These clocks cannot fail, so libc leaves errno alone.
  if (journal_events >> event & 1)
    clock_gettime(clock, &now);
  return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void add(Thread *thread, uint64_t address, EventKind event, int64_t amount) {
  uint32_t events = journal_events & SYSTEM_CALL_EVENTS;
  if (!(events >> event & 1))
    return;
  system_lock();
  Slot slot = table_get(&slots, address, thread->function);
  if (!slot) {
    slot = journal_new_slots(event_position(events, EVENT_KIND_COUNT));
    journal_add_system_call((JournalSystemCall){address, thread->function, slot});
    table_set(&slots, address, thread->function, slot);
  }
  system_unlock();
  thread_counter(thread, slot)[event_position(events, event)] += amount;
  thread->area->events[event] += amount;
}

SystemCallStart system_call_costs_begin(Thread *thread) {
  SystemCallStart start = {thread->pc - SYSTEM_CALL_LENGTH, thread->area->process_id, 0, 0};
  add(thread, start.address, EVENT_SYS_COUNT, 1);
  start.cpu_time_ns = read_clock(CLOCK_THREAD_CPUTIME_ID, EVENT_SYS_CPU_TIME);
  start.time_ns = read_clock(CLOCK_MONOTONIC, EVENT_SYS_TIME);
  return start;
}

void system_call_costs_stop(SystemCallStart *start) {
  start->time_ns = read_clock(CLOCK_MONOTONIC, EVENT_SYS_TIME) - start->time_ns;
  start->cpu_time_ns = read_clock(CLOCK_THREAD_CPUTIME_ID, EVENT_SYS_CPU_TIME) - start->cpu_time_ns;
  // Reading the processor's time is a system call itself, and lies outside the other interval.
  if (journal_events >> EVENT_SYS_TIME & 1 && start->cpu_time_ns > start->time_ns)
    start->cpu_time_ns = start->time_ns;
}

void system_call_costs_end(Thread *thread, const SystemCallStart *start, bool has_run) {
  // A forked child returns from a call that its parent made.
  if (start->process_id != thread->area->process_id)
    return;
  if (has_run) {
    add(thread, start->address, EVENT_SYS_TIME, start->time_ns);
    add(thread, start->address, EVENT_SYS_CPU_TIME, start->cpu_time_ns);
  } else {
    add(thread, start->address, EVENT_SYS_COUNT, -1);
  }
}

void system_call_costs_restart(void) {
  table_clear(&slots);
}
