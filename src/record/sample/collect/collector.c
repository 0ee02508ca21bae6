#include "record/sample/collect/collector.h"

#include "record/clock.h"
#include "record/sample/collect/perf_notes.h"
#include "record/sample/collect/stops.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  BATCH_INTERVAL_NS = 16 * NS_PER_MS,
  CALM_NS = 100 * NS_PER_MS,
  SLACK_ROUNDS = 3,
  URGENT_NICENESS = -10,
  SHORTEST_SLICE_NS = 100000,
  MOST_LISTINGS = 8,
};

void collector_prepare(Collector *collector) {
  roster_start(&collector->roster);
  collector->polling = polling_start();
}

void collector_follow_child(Collector *collector, pid_t child, int64_t start_ns) {
  collector->child = child;
  if (collector->perf)
    return;
  Roster *roster = &collector->roster;
  g_autofree char *name = proc_read_name((uint32_t)child);
  Note note = {start_ns, .process_id = (uint32_t)child, .thread_id = (uint32_t)child};
  roster_exec(roster, note, str_from(name));
}

static bool has_followed_ancestor(const Roster *roster, uint32_t id) {
  ThreadStatus status;
  for (; id && id != (uint32_t)getpid(); id = status.parent_process_id) {
    if (roster_process(roster, id))
      return true;
    if (!proc_read_status(id, &status))
      break;
  }
  return false;
}

static Ids list_family(const Roster *roster) {
  Ids threads = {0};
  AUTO_VEC Ids processes = proc_list(0);
  VEC_EACH (process, &processes) {
    AUTO_VEC Ids ids = has_followed_ancestor(roster, *process) ? proc_list(*process) : (Ids){0};
    VEC_EACH (id, &ids)
      VEC_PUSH(&threads, *id);
  }
  return threads;
}

// A thread that has ended or is privileged is left out.
static bool attach_thread(Collector *collector, uint32_t id, Error *error) {
  Roster *roster = &collector->roster;
  int failure = collector->perf ? perf_events_add(collector->perf, (pid_t)id) : 0;
  if (!failure)
    roster_adopt(roster, id, clock_now_ns());
  else if ((failure == EACCES || failure == EPERM) && proc_lives_on(id))
    roster->troubles.escaped_process = id;
  else if (proc_lives_on(id))
    return error_set(error, "cannot sample thread %u: %s%s", id, strerror(failure),
                     failure == EMFILE ? "; raise the limit that `ulimit -Hn` shows" : "");
  return true;
}

// A thread that is born meanwhile either inherits the events, and is then announced, or is in the
// next listing.
bool collector_attach(Collector *collector, pid_t first_thread, Error *error) {
  Roster *roster = &collector->roster;
  roster_adopt(roster, (uint32_t)first_thread, clock_now_ns());
  bool has_grown = true;
  for (int listing = 0; listing < MOST_LISTINGS && has_grown; listing++) {
    has_grown = false;
    AUTO_VEC Ids ids = list_family(roster);
    VEC_EACH (id, &ids) {
      if (collector->perf)
        perf_notes_drain(roster, collector->perf, clock_now_ns());
      if (roster_thread(roster, *id))
        continue;
      if (!attach_thread(collector, *id, error))
        return false;
      has_grown |= roster_thread(roster, *id) != NULL;
    }
  }
  return true;
}

// A late look misses a wait. A short slice gets a woken thread its turn at once since Linux 6.12,
// and needs no privilege.
static void ask_for_punctuality(void) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t slice_ns, deadline_ns, period_ns;
  } wish = {sizeof wish, SCHED_OTHER, .niceness = getpriority(PRIO_PROCESS, 0),
            .slice_ns = SHORTEST_SLICE_NS};
  syscall(SYS_sched_setattr, 0, &wish, 0);
  setpriority(PRIO_PROCESS, (id_t)gettid(), URGENT_NICENESS);
  prctl(PR_SET_TIMERSLACK, 1);
}

static void watch_contended_locks(Collector *collector) {
  VEC_EACH (thread, &collector->roster.threads)
    if ((*thread)->sight == SIGHT_BLOCKED && (*thread)->blockage.holder)
      agent_link_watch(collector->agent, (*thread)->process->id, (*thread)->blockage.address);
}

static void run_round(Collector *collector, int64_t now_ns, bool is_last) {
  Roster *roster = &collector->roster;
  if (collector->perf)
    perf_notes_drain(roster, collector->perf, now_ns);
  if (collector->agent)
    agent_link_drain(collector->agent, roster, now_ns);
  if (collector->perf)
    perf_notes_look(roster);
  else
    polling_round(&collector->polling, roster, is_last);
  if (!collector->perf && collector->agent)
    dodgers_visit(&collector->dodgers, roster, now_ns);
  if (roster->settings->route == ROUTE_PTRACE && !is_last)
    stops_round(roster, collector->child);
  else if (collector->agent)
    watch_contended_locks(collector);
}

// Where no processor is spare each round is the program's loss, and one that only computes needs
// few.
static bool may_slacken(const Collector *collector, int64_t now_ns) {
  const Roster *roster = &collector->roster;
  return now_ns - roster->last_wait_ns > CALM_NS && roster->settings->route != ROUTE_PTRACE &&
         !collector->dodgers.stay_until_ns;
}

// The pause varies, lest it keep step with a program's own rhythm. Returns false for a stop.
static bool pause_after(Collector *collector, int64_t start_ns, bool is_slack) {
  int32_t round_ns =
      (int32_t)settings_round_ns(collector->roster.settings) * (is_slack ? SLACK_ROUNDS : 1);
  int64_t end_ns = MAX(start_ns + g_random_int_range(round_ns * 3 / 4, round_ns * 5 / 4),
                       clock_now_ns() + round_ns / 2);
  g_mutex_lock(&collector->lock);
  while (!collector->must_stop &&
         g_cond_wait_until(&collector->stop_request, &collector->lock, end_ns / NS_PER_US))
    continue;
  bool goes_on = !collector->must_stop;
  g_mutex_unlock(&collector->lock);
  return goes_on;
}

static void end_recording(Collector *collector) {
  Troubles *troubles = &collector->roster.troubles;
  run_round(collector, clock_now_ns(), true);
  if (collector->perf)
    perf_events_find_full(collector->perf, &troubles->lost_uncounted_samples,
                          &troubles->lost_uncounted_records);
  if (collector->agent)
    agent_link_end(collector->agent, troubles);
  notes_send(collector->roster.queue, (Batch){.horizon_ns = clock_now_ns(), .is_last = true});
}

static void *collect(void *context) {
  Collector *collector = context;
  NoteQueue *queue = collector->roster.queue;
  ask_for_punctuality();
  int64_t start_ns, sent_ns = 0, earlier_round_ns = 0;
  bool is_slack = false;
  do {
    start_ns = clock_now_ns();
    if (notes_overflow(queue)) // The kernel then drops records, and counts them.
      continue;
    run_round(collector, start_ns, false);
    if (start_ns - sent_ns >= BATCH_INTERVAL_NS) {
      // Asked before the batch wakes the builder, which would be counted too.
      Batch batch = {.horizon_ns = earlier_round_ns - settings_round_ns(collector->roster.settings),
                     .has_spare_processor = proc_has_spare_processor()};
      notes_send(queue, batch);
      sent_ns = start_ns;
      is_slack = !batch.has_spare_processor && may_slacken(collector, start_ns);
    }
    earlier_round_ns = start_ns;
  } while (pause_after(collector, start_ns,
                       is_slack && start_ns - collector->roster.last_wait_ns > CALM_NS));
  end_recording(collector);
  return NULL;
}

void collector_start(Collector *collector) {
  collector->thread = g_thread_new("collector", collect, collector);
}

void collector_stop(Collector *collector) {
  g_mutex_lock(&collector->lock);
  collector->must_stop = true;
  g_cond_signal(&collector->stop_request);
  g_mutex_unlock(&collector->lock);
  g_thread_join(collector->thread);
}

void collector_free(Collector *collector) {
  roster_free(&collector->roster);
  polling_free(&collector->polling);
  perf_events_close(collector->perf);
  agent_link_close(collector->agent);
}
