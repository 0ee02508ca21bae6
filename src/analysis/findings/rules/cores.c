// Too few threads are ready to run for the cores that there are, or far too many. Both go by the
// time that threads were ready, and not by what they got, so other programs' load changes nothing.
#include "analysis/findings/activity.h"

#include <math.h>

static const double LEAST_IDLE_SHARE = 0.40, LEAST_READY_PER_CORE = 3, LEAST_READY = 0.7;
enum { LEAST_WORK_NS = 50000000 };

// The working threads of one process. Those of several take turns by design, as under a shell.
typedef struct {
  bool *members; // By thread.
  size_t count;
  double ready_ns, delayed_ns;
} Team;

static Team find_busiest_team(Inquiry *inquiry, const Activity *activity) {
  const Profile *profile = inquiry->profile;
  const TimeSpent *spent = activity->times.threads;
  ThreadId busiest = 0;
  for (ThreadId id = 0; id < profile->threads.count; id++)
    busiest = spent[id].cpu_ns > spent[busiest].cpu_ns ? id : busiest;
  Team team = {.members = arena_new(inquiry->arena, profile->threads.count, sizeof(bool))};
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    if (!activity->is_worker[id] ||
        profile->threads.items[id].part != profile->threads.items[busiest].part)
      continue;
    team.members[id] = true;
    team.count++;
    team.ready_ns += (double)time_spent_ready(&spent[id]);
    team.delayed_ns += (double)spent[id].cause_ns[WAIT_SLEEP] + (double)spent[id].cause_ns[WAIT_IO];
  }
  return team;
}

// Where the team's threads wait most for others; failing that, where they are waited for.
static const WaitGroup *find_handover(const Activity *activity, const Team *team) {
  const WaitGroup *join = NULL, *found = NULL;
  double most_ns = team->ready_ns * FINDING_LEAST_SHARE;
  for (size_t i = 0; i < activity->waits.count; i++) {
    const WaitGroup *group = &activity->waits.items[i];
    if (!group->site.place.location ||
        (group->site.cause != WAIT_LOCK && group->site.cause != WAIT_CHILD))
      continue;
    double wait_ns = 0;
    for (size_t at = 0; at < group->thread_count; at++)
      wait_ns += team->members[group->threads[at].thread] ? (double)group->threads[at].wait_ns : 0;
    if (wait_ns > most_ns) {
      most_ns = wait_ns;
      found = group;
    }
    if (!join && group->site.cause == WAIT_CHILD)
      join = group;
  }
  return found ? found : join;
}

static void find_idle_cores(Inquiry *inquiry) {
  const Activity *activity = activity_of(inquiry);
  uint32_t processors = inquiry->profile->processor_count;
  Team team = find_busiest_team(inquiry, activity);
  double usable = fmin((double)team.count, processors);
  int64_t elapsed_ns = thread_times_elapsed(inquiry->profile, team.members);
  if (usable < 2 || elapsed_ns <= 0 || team.ready_ns < LEAST_WORK_NS)
    return;
  // Of threads that wait for each other one can always run. A pool that has no work is no fault.
  if ((team.ready_ns + team.delayed_ns) / (double)elapsed_ns < LEAST_READY)
    return;
  // Sleep and I/O leave cores idle too, and have rules of their own.
  double offered_ns = usable * (double)elapsed_ns;
  const WaitGroup *handover = find_handover(activity, &team);
  if (!handover || 1 - (team.ready_ns + team.delayed_ns) / offered_ns < LEAST_IDLE_SHARE)
    return;
  Str callee = profile_string(inquiry->profile, handover->site.callee);
  Str evidence = str_format(
      inquiry->arena,
      "%zu threads share the work and have %u cores, but on average only %.1f can run. %s "
      "wait%s here for %s%s%s.",
      team.count, processors, team.ready_ns / (double)elapsed_ns,
      inquiry_plural(inquiry, handover->thread_count, "thread"),
      handover->thread_count == 1 ? "s" : "", inquiry_time(inquiry, handover->wait_ns),
      callee.size ? ", in " : "", callee.data);
  inquiry_report(inquiry, (Suspicion){handover->site.place.location, 1 - team.ready_ns / offered_ns,
                                      .evidence = evidence, .whole = "usable core time"});
}

static void find_oversubscription(Inquiry *inquiry) {
  const ThreadTimes *times = &activity_of(inquiry)->times;
  uint32_t processors = inquiry->profile->processor_count;
  if (!processors || times->elapsed_ns <= 0 || times->all.cpu_ns < LEAST_WORK_NS)
    return;
  double ready_ns = (double)time_spent_ready(&times->all);
  double ready = ready_ns / (double)times->elapsed_ns;
  if (ready < LEAST_READY_PER_CORE * fmax(2, processors))
    return;
  int64_t runnable_ns = times->all.cause_ns[WAIT_RUNNABLE];
  Str evidence = str_format(
      inquiry->arena, "On average %.1f threads are ready to run, on %s. They wait %s for a turn.",
      ready, inquiry_plural(inquiry, processors, "core"), inquiry_time(inquiry, runnable_ns));
  inquiry_report(inquiry, (Suspicion){LOCATION_UNKNOWN, (double)runnable_ns / ready_ns,
                                      .evidence = evidence, .whole = "time ready to run"});
}

const Rule IDLE_CORES_RULE = {
    .kind = "idle-cores",
    .title = "Cores lie idle while threads wait for each other",
    .remedy = "Start all threads before waiting for any, divide the work evenly and in larger "
              "pieces, and shorten what only one thread can do.",
    .is_of_kernel = true,
    .is_of_time = true,
    .find = find_idle_cores,
};

const Rule OVERSUBSCRIPTION_RULE = {
    .kind = "oversubscription",
    .title = "Far more threads want to run than there are cores",
    .remedy = "Run about one busy thread or job for each core. More finish no sooner, and they "
              "delay each other and push each other's data out of the caches.",
    .needs_no_source = true,
    .is_of_whole_run = true,
    .is_of_time = true,
    .find = find_oversubscription,
};
