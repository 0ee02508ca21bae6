#include "analysis/findings/activity.h"

#include "analysis/findings/inquiry.h"
#include "analysis/mpi.h"

#include <math.h>

enum { WORKERS_PART = 10 }; // A worker has a tenth of the busiest thread's CPU time.

static const bool *find_workers(Arena *arena, const Profile *profile, const ThreadTimes *times) {
  int64_t most_ns = 0;
  for (ThreadId id = 0; id < profile->threads.count; id++)
    most_ns = value_max(most_ns, times->threads[id].cpu_ns);
  bool *is_worker = arena_new(arena, profile->threads.count, sizeof *is_worker);
  for (ThreadId id = 0; id < profile->threads.count; id++)
    is_worker[id] = times->threads[id].cpu_ns > most_ns / WORKERS_PART;
  return is_worker;
}

double activity_delay_ns(const Activity *activity, const WaitGroup *group) {
  if (group->site.cause != WAIT_SLEEP && group->site.cause != WAIT_IO)
    return 0;
  double delay_ns = 0, all_ready_ns = (double)time_spent_ready(&activity->times.all);
  for (const ThreadWait *wait = group->threads; wait < group->threads + group->thread_count;
       wait++) {
    double others_ns =
        all_ready_ns - (double)time_spent_ready(&activity->times.threads[wait->thread]);
    delay_ns +=
        fmax(0, (double)wait->wait_ns - (activity->is_worker[wait->thread] ? 0 : others_ns));
  }
  return delay_ns;
}

// On a busy machine, runnable time would drown all else.
static double sum_active_time(const Activity *activity) {
  const TimeSpent *all = &activity->times.all;
  double active_ns =
      (double)all->cpu_ns + (double)value_min(all->cause_ns[WAIT_RUNNABLE], all->cpu_ns);
  for (size_t i = 0; i < activity->waits.count; i++)
    active_ns += activity_delay_ns(activity, &activity->waits.items[i]);
  for (size_t i = 0; i < activity->locks.count; i++)
    if (lock_is_exclusion(activity->locks.items[i].lock))
      active_ns += (double)activity->locks.items[i].waiters.wait_ns;
  return fmax(1, active_ns);
}

// Nobody can shorten those.
static WaitGroups without_mpi_set_up(const Profile *profile, WaitGroups waits) {
  size_t kept = 0;
  for (const WaitGroup *group = waits.items; group < waits.items + waits.count; group++)
    if (mpi_use_of_name(profile_string(profile, group->site.callee)) != MPI_USE_SET_UP)
      waits.items[kept++] = *group;
  return (WaitGroups){waits.items, kept};
}

const Activity *activity_of(Inquiry *inquiry) {
  if (!inquiry->state->activity) {
    Arena *arena = inquiry->arena;
    const Profile *profile = inquiry->profile;
    Activity *activity = arena_new(arena, 1, sizeof *activity);
    activity->times = thread_times_new(arena, profile);
    activity->waits = without_mpi_set_up(profile, thread_times_waits(arena, profile));
    activity->locks = locks_find(arena, profile);
    activity->is_worker = find_workers(arena, profile, &activity->times);
    activity->active_ns = sum_active_time(activity);
    inquiry->state->activity = activity;
  }
  return inquiry->state->activity;
}
