#include "record/sample/build/switches.h"

#include "record/sample/build/holders.h"

// A wait shorter than a round is seen with a chance in proportion to its length. One that was not
// seen though it lasted two is unlike those, and is left without a place.
static void account_for_wait(Task *task, const Task *holder, int64_t end_ns, int64_t duration_ns,
                             bool is_woken) {
  int64_t round_ns = settings_round_ns(task->ledger.books->settings);
  bool is_seen = task->wait.path != PATH_EMPTY;
  if (is_seen)
    holders_end(task, holder, end_ns, MAX(1, (double)round_ns / (double)MAX(duration_ns, 1)));
  if (duration_ns >= (is_seen ? round_ns * 5 / 4 : 2 * round_ns)) {
    ledger_add_wait(&task->ledger, end_ns, duration_ns, task->wait);
    ledger_add_wakeups(&task->ledger, end_ns, is_woken, task->wait);
  } else {
    ledger_add_brief(&task->ledger, (BriefWaits){end_ns, duration_ns, duration_ns,
                                                 MAX(duration_ns, round_ns), task->wait, is_woken});
  }
}

static void account(Task *task, const Task *holder, int64_t time_ns, SpanKind next) {
  int64_t duration_ns = task_take(task, time_ns, INT64_MAX);
  if (task->state == SPAN_RUNNING)
    ledger_add_running(&task->ledger, time_ns, duration_ns);
  else if (task->state == SPAN_RUNNABLE)
    ledger_add_runnable(&task->ledger, time_ns, duration_ns, task->wait.place);
  else
    account_for_wait(task, holder, time_ns, duration_ns, next != SPAN_WAITING);
}

void switches_enter(Task *task, const Task *holder, int64_t time_ns, SpanKind state) {
  account(task, holder, time_ns, state);
  bool is_preempted = state == SPAN_RUNNABLE && task->state == SPAN_RUNNING;
  task->holder = 0;
  PathId place = is_preempted ? task->ledger.last_place : PATH_EMPTY;
  task_enter(task, time_ns, state,
             place ? paths_mark(&task->ledger.books->paths, place, WAIT_RUNNABLE) : PATH_EMPTY);
  if (state != SPAN_RUNNABLE)
    task->wait = (WaitPlace){.lock = NO_LOCK};
}

void switches_find_running(Task *task, const Task *holder, int64_t time_ns) {
  switches_enter(task, holder, time_ns, SPAN_RUNNING);
}

// A thread that was stopped while it was runnable waits without a switch.
bool switches_admit_look(Task *task, int64_t time_ns) {
  if (task->state == SPAN_RUNNABLE)
    switches_enter(task, NULL, time_ns, SPAN_WAITING);
  return task->state == SPAN_WAITING && !task->wait.path;
}

void switches_wake(Task *task, const Task *holder, int64_t time_ns) {
  if (task->state == SPAN_WAITING)
    switches_enter(task, holder, MAX(time_ns, MAX(task->state_start_ns, task->look_ns)),
                   SPAN_RUNNABLE);
}

void switches_end(Task *task, const Task *holder, int64_t time_ns) {
  account(task, holder, time_ns, task->state);
}
