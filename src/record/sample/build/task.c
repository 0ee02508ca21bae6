#include "record/sample/build/task.h"

void task_enter(Task *task, int64_t time_ns, SpanKind state, PathId path) {
  if (state == task->state && path == task->state_path)
    return;
  int64_t start_ns = task->state_start_ns;
  if (time_ns > start_ns) {
    timeline_add_span(
        &task->ledger.books->timeline,
        (Span){start_ns, time_ns - start_ns, task->ledger.thread, task->state, task->state_path});
    if (task->state != SPAN_RUNNING)
      task->pauses[task->pause_count++ % PAUSES_KEPT] =
          (Pause){start_ns, time_ns, task->state, task->state_path, task->wait.lock};
    task->state_start_ns = time_ns;
  }
  task->state = state;
  task->state_path = path;
}

int64_t task_take(Task *task, int64_t time_ns, int64_t wanted_ns) {
  int64_t taken_ns = MAX(0, MIN(wanted_ns, time_ns - task->ledger.start_ns - task->accounted_ns));
  task->accounted_ns += taken_ns;
  return taken_ns;
}
