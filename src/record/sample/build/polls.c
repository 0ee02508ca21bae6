#include "record/sample/build/polls.h"

// The wait was certainly going on from its look until the previous poll. What a long gap since then
// leaves is its own too, or half so if another has begun.
static void end_wait(Task *task, const Note *note, int64_t busy_ns) {
  int64_t round_ns = settings_round_ns(task->ledger.books->settings);
  int64_t gap_ns = MAX(0, note->time_ns - note->poll.previous_ns - busy_ns - 2 * round_ns);
  int64_t duration_ns = task_take(task, note->time_ns,
                                  note->poll.previous_ns - task->look_ns +
                                      (note->poll.is_blocked ? gap_ns / 2 : gap_ns));
  ledger_add_wait(&task->ledger, task->look_ns + duration_ns, duration_ns, task->wait);
  task_enter(task,
             task->look_ns + duration_ns +
                 MIN(round_ns / 2, note->time_ns - task->look_ns - duration_ns),
             SPAN_RUNNING, PATH_EMPTY);
}

// Its unseen beginning and end are as long, on average, as the time between two polls.
static void begin_wait(Task *task, const Note *note, WaitPlace seen) {
  int64_t time_ns = note->time_ns, gap_ns = time_ns - note->poll.previous_ns;
  int64_t rest_ns = task_take(task, time_ns, INT64_MAX);
  int64_t weight_ns = MAX(gap_ns, settings_round_ns(task->ledger.books->settings));
  ledger_add_brief(&task->ledger, (BriefWaits){time_ns, rest_ns, 0, weight_ns, .where = seen});
  task_enter(task, time_ns - MIN(rest_ns, gap_ns / 2), SPAN_WAITING, seen.path);
  task->look_ns = time_ns;
}

// A thread that calls exec takes over the id of its process's first, and brings its own clocks.
static bool has_other_clocks(const Task *task, const Note *note) {
  enum { GREATEST_LAG_NS = 20 * NS_PER_MS };
  int64_t gained_ns = note->poll.clocks.running_ns - task->clocks.running_ns;
  int64_t since_ns =
      task->wait.path ? note->poll.previous_ns : task->ledger.start_ns + task->accounted_ns;
  return task->id == note->process_id &&
         (gained_ns < -GREATEST_LAG_NS || gained_ns > note->time_ns - since_ns + GREATEST_LAG_NS);
}

// The kernel counts a wait as it begins. Those that no look saw were brief, and so are put where
// the thread was last seen in one that was over by the next poll.
static void count_wakeups(Task *task, const Note *note, WaitPlace seen) {
  int64_t count = note->poll.clocks.wait_count - task->clocks.wait_count;
  if (task->wait.path && note->poll.previous_ns <= task->look_ns)
    task->brief_wait = task->wait;
  if (count <= 0)
    return;
  task->clocks.wait_count = note->poll.clocks.wait_count;
  ledger_add_wakeups(&task->ledger, note->time_ns, seen.path != PATH_EMPTY, seen);
  ledger_add_wakeups(&task->ledger, note->time_ns, count - (seen.path != PATH_EMPTY),
                     task->brief_wait.path ? task->brief_wait : seen);
}

void polls_apply(Task *task, const Note *note, WaitPlace seen) {
  if (has_other_clocks(task, note))
    task->clocks = note->poll.clocks;
  count_wakeups(task, note, seen);
  int64_t time_ns = note->time_ns;
  ThreadClocks clocks = note->poll.clocks;
  int64_t running_ns = task_take(task, time_ns, clocks.running_ns - task->clocks.running_ns);
  int64_t runnable_ns = task_take(task, time_ns, clocks.runnable_ns - task->clocks.runnable_ns);
  task->clocks.running_ns += running_ns;
  task->clocks.runnable_ns += runnable_ns;
  ledger_add_running(&task->ledger, time_ns, running_ns);
  ledger_add_runnable(&task->ledger, time_ns - running_ns, runnable_ns, task->wait.place);
  if (task->wait.path)
    end_wait(task, note, running_ns + runnable_ns);
  if (runnable_ns >= settings_round_ns(task->ledger.books->settings) / 2) {
    int64_t resumed_ns = MAX(time_ns - running_ns, note->poll.previous_ns);
    task_enter(task, resumed_ns - runnable_ns, SPAN_RUNNABLE, PATH_EMPTY);
    task_enter(task, resumed_ns, SPAN_RUNNING, PATH_EMPTY);
  }
  task->wait = seen;
  task->poll_ns = time_ns;
  if (note->poll.is_blocked)
    begin_wait(task, note, seen);
  else
    task_enter(task, note->poll.previous_ns, SPAN_RUNNING, PATH_EMPTY);
}

void polls_end(Task *task, int64_t end_ns) {
  if (task->wait.path)
    ledger_add_wait(&task->ledger, end_ns, task_take(task, end_ns, INT64_MAX), task->wait);
  ledger_add_running(&task->ledger, end_ns, task_take(task, end_ns, end_ns - task->poll_ns));
  ledger_add_brief(&task->ledger,
                   (BriefWaits){end_ns, .total_ns = task_take(task, end_ns, INT64_MAX)});
}
