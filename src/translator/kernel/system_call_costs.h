// Counts and times the program's system calls, by instruction. A call counts as it begins, since
// it may never return; its time is added when it does.
#pragma once
#include "translator/guest/thread.h"

typedef struct {
  uint64_t address;
  uint32_t process_id;
  int64_t time_ns, cpu_time_ns; // The clocks' readings, and once stopped, how far they went.
} SystemCallStart;

// The first and last need the thread inside, with its `pc` after the instruction.
SystemCallStart system_call_costs_begin(Thread *thread);
void system_call_costs_stop(SystemCallStart *start);
void system_call_costs_end(Thread *thread, const SystemCallStart *start, bool has_run);

// After a flush. Needs the lock.
void system_call_costs_restart(void);
