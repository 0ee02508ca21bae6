#include "analysis/thread_times.h"

#include "analysis/time_events.h"

// Off-CPU time that has lost its cause, as through another format, is still some wait.
static WaitCause cause_of(const Profile *profile, FunctionId function) {
  WaitCause cause = profile_wait_cause(profile, function);
  return cause == WAIT_CAUSE_COUNT ? WAIT_OTHER : cause;
}

static void spend(TimeSpent *spent, int64_t cpu_ns, int64_t off_cpu_ns, WaitCause cause) {
  spent->cpu_ns += cpu_ns;
  spent->off_cpu_ns += off_cpu_ns;
  spent->cause_ns[cause] += off_cpu_ns;
}

ThreadTimes thread_times_new(Arena *arena, const Profile *profile) {
  TimeSpent *threads = arena_new(arena, profile->threads.count, sizeof *threads);
  ThreadTimes times = {.threads = threads};
  TimeEvents events = time_events_find(profile);
  for (size_t row = 0; events.exist && row < profile->costs.count; row++) {
    const Cost *cost = &profile->costs.items[row];
    const int64_t *values = profile_cost_values(profile, row);
    int64_t cpu_ns = values[events.cpu], off_cpu_ns = values[events.off_cpu];
    FunctionId function = profile->locations.items[cost->location].function;
    WaitCause cause = off_cpu_ns ? cause_of(profile, function) : WAIT_OTHER;
    spend(&threads[cost->thread], cpu_ns, off_cpu_ns, cause);
    spend(&times.all, cpu_ns, off_cpu_ns, cause);
  }

  bool *lived = arena_new(arena, profile->threads.count, sizeof *lived);
  AUTO_MAP Map processes = {0};
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    lived[id] = threads[id].cpu_ns || threads[id].off_cpu_ns;
    times.thread_count += lived[id];
    const Part *part = &profile->parts.items[profile->threads.items[id].part];
    if (lived[id])
      map_slot(&processes, (MapKey){part->process_id, 0});
  }
  times.process_count = processes.count;
  times.elapsed_ns = thread_times_elapsed(profile, lived);
  return times;
}

static int compare_starts(const void *left, const void *right) {
  const Span *a = left, *b = right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

int64_t thread_times_elapsed(const Profile *profile, const bool *chosen) {
  AUTO_VEC VEC(Span) lives = {0};
  VEC_EACH (span, &profile->spans)
    if (span->kind == SPAN_LIFE && chosen[span->thread])
      VEC_PUSH(&lives, *span);
  VEC_SORT(&lives, compare_starts);
  int64_t elapsed_ns = 0, covered_until_ns = INT64_MIN;
  VEC_EACH (life, &lives) {
    int64_t start_ns = value_max(life->start_ns, covered_until_ns);
    covered_until_ns = value_max(life->start_ns + life->duration_ns, start_ns);
    elapsed_ns = value_sum(elapsed_ns, covered_until_ns - start_ns);
  }
  return elapsed_ns;
}

static WaitGroups group_waits(Arena *arena, const Profile *profile, EventId event) {
  AUTO_VEC Waits waits = {0};
  for (size_t row = 0; event != NO_EVENT && row < profile->stack_costs.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    int64_t wait_ns = profile_stack_values(profile, row)[event];
    if (!wait_ns)
      continue;
    WaitCause cause = profile_wait_cause(profile, profile->stacks.items[cost->stack].function);
    if (cause != WAIT_RUNNABLE && cause != WAIT_CAUSE_COUNT)
      VEC_PUSH(&waits, (Wait){wait_ns, cost->thread, cost->stack, cost->location});
  }
  return wait_groups_new(arena, stack_sites_new(arena, profile), &waits, GROUP_BY_SITE);
}

WaitGroups thread_times_waits(Arena *arena, const Profile *profile) {
  TimeEvents events = time_events_find(profile);
  return group_waits(arena, profile, events.exist ? events.off_cpu : NO_EVENT);
}

WaitGroups thread_times_wakeups(Arena *arena, const Profile *profile) {
  return group_waits(arena, profile, event_named(profile, STR(WAKEUPS_EVENT)));
}
