#include "formats/perf_data/kernel/tasks.h"

#define NO_ROW UINT32_MAX

// Until its first context switch, a thread is only known to live.
#define STATE_UNKNOWN SPAN_LIFE

struct ProgramRun {
  uint32_t process_id, parent_process_id;
  StringId command;
  PartId part;
  uint32_t other_thread_count; // Besides the first.
};

struct Task {
  uint32_t thread_id, run, number;
  StringId name;
  ThreadId row;
  int64_t start_ns; // 0 if it is older than the recording.
  int64_t last_ns;
  bool was_forked, has_exited;
  SpanKind state;
  int64_t state_start_ns;
  StackId state_stack, next_stack;
};

static void note_time(Tasks *tasks, Task *task, int64_t time_ns) {
  if (time_ns && (!tasks->first_ns || time_ns < tasks->first_ns))
    tasks->first_ns = time_ns;
  if (time_ns > tasks->last_ns)
    tasks->last_ns = time_ns;
  if (time_ns > task->last_ns)
    task->last_ns = time_ns;
}

static uint32_t start_run(Tasks *tasks, uint32_t process_id, uint32_t parent, StringId command) {
  ProgramRun run = {process_id, parent, command, .part = NO_ROW};
  return *map_slot(&tasks->run_by_process, (MapKey){.first = process_id}) =
             VEC_PUSH(&tasks->runs, run);
}

static uint32_t find_run(Tasks *tasks, uint32_t process_id) {
  uint32_t run = map_get(&tasks->run_by_process, (MapKey){.first = process_id});
  return run == MAP_ABSENT ? start_run(tasks, process_id, 0, STRING_EMPTY) : run;
}

static Task new_task(Tasks *tasks, uint32_t process_id, uint32_t thread_id) {
  Task task = {thread_id, find_run(tasks, process_id), 1, .row = NO_ROW, .state = STATE_UNKNOWN};
  ProgramRun *run = &tasks->runs.items[task.run];
  if (thread_id != process_id)
    task.number += ++run->other_thread_count;
  task.name = run->command;
  return task;
}

// The pointer holds until the next call.
static Task *find_task(Tasks *tasks, uint32_t process_id, uint32_t thread_id) {
  uint32_t *index = map_slot(&tasks->by_thread, (MapKey){process_id, thread_id});
  if (*index == MAP_ABSENT)
    *index = VEC_PUSH(&tasks->all, new_task(tasks, process_id, thread_id));
  return &tasks->all.items[*index];
}

static uint32_t known_id(uint32_t id) {
  return id == TASK_UNKNOWN ? 0 : id;
}

static ThreadId row_of(Tasks *tasks, Task *task) {
  if (task->row != NO_ROW)
    return task->row;
  Profile *profile = tasks->timeline->profile;
  ProgramRun *run = &tasks->runs.items[task->run];
  if (!run->process_id && !run->command) // The kernel's idle task, of which no record tells.
    run->command = task->name = profile_intern(profile, STR("swapper"));
  if (run->part == NO_ROW)
    run->part = VEC_PUSH(&profile->parts, (Part){.process_id = known_id(run->process_id),
                                                 .parent_process_id = run->parent_process_id,
                                                 .command = run->command});
  Thread thread = {run->part, task->number, task->name, known_id(task->thread_id)};
  return task->row = VEC_PUSH(&profile->threads, thread);
}

static void add_span(Tasks *tasks, Task *task, SpanKind kind, int64_t start_ns, int64_t end_ns) {
  StackId stack = kind == SPAN_LIFE ? STACK_EMPTY : task->state_stack;
  if (start_ns && start_ns < end_ns)
    timeline_add_span(tasks->timeline,
                      (Span){start_ns, end_ns - start_ns, row_of(tasks, task), kind, stack});
}

static void end_task(Tasks *tasks, Task *task, int64_t time_ns) {
  if (task->row == NO_ROW)
    return;
  int64_t end_ns = task->has_exited ? task->last_ns : time_ns;
  if (task->state != STATE_UNKNOWN)
    add_span(tasks, task, task->state, task->state_start_ns, end_ns);
  add_span(tasks, task, SPAN_LIFE, task->start_ns ? task->start_ns : tasks->first_ns, end_ns);
}

void tasks_fork(Tasks *tasks, const TaskRecord *fork, int64_t time_ns) {
  StringId name = find_task(tasks, fork->parent_process_id, fork->parent_thread_id)->name;
  if (fork->process_id == fork->thread_id)
    start_run(tasks, fork->process_id, known_id(fork->parent_process_id), name);
  size_t known_count = tasks->all.count;
  Task *task = find_task(tasks, fork->process_id, fork->thread_id);
  if (tasks->all.count == known_count) { // Its id is used again.
    end_task(tasks, task, task->last_ns);
    *task = new_task(tasks, fork->process_id, fork->thread_id);
  }
  task->name = name;
  task->start_ns = time_ns;
  task->was_forked = true;
  note_time(tasks, task, time_ns);
}

void tasks_exec(Tasks *tasks, const NameRecord *exec, int64_t time_ns) {
  Task *task = find_task(tasks, exec->process_id, exec->thread_id);
  end_task(tasks, task, time_ns);
  SpanKind state = task->state == STATE_UNKNOWN ? STATE_UNKNOWN : SPAN_RUNNING;
  start_run(tasks, exec->process_id, tasks->runs.items[task->run].parent_process_id,
            profile_intern(tasks->timeline->profile, exec->name));
  *task = new_task(tasks, exec->process_id, exec->thread_id);
  task->start_ns = task->state_start_ns = time_ns;
  task->state = state;
  note_time(tasks, task, time_ns);
}

// A process has the name of its first thread.
void tasks_rename(Tasks *tasks, const NameRecord *name) {
  Profile *profile = tasks->timeline->profile;
  Task *task = find_task(tasks, name->process_id, name->thread_id);
  task->name = profile_intern(profile, name->name);
  if (task->row != NO_ROW)
    profile->threads.items[task->row].name = task->name;
  ProgramRun *run = &tasks->runs.items[task->run];
  if (name->thread_id != name->process_id && run->command)
    return;
  run->command = task->name;
  if (run->part != NO_ROW)
    profile->parts.items[run->part].command = task->name;
}

// The kernel may still sample it after this, so its spans end later.
void tasks_exit(Tasks *tasks, const TaskRecord *exit, int64_t time_ns) {
  Task *task = find_task(tasks, exit->process_id, exit->thread_id);
  task->has_exited = true;
  note_time(tasks, task, time_ns);
}

void tasks_switch(Tasks *tasks, const Origin *origin, SpanKind state, int64_t time_ns) {
  if (!known_id(origin->thread_id) || !time_ns)
    return;
  Task *task = find_task(tasks, origin->process_id, origin->thread_id);
  note_time(tasks, task, time_ns);
  row_of(tasks, task);
  bool starts_running = state == SPAN_RUNNING;
  if (task->state == STATE_UNKNOWN && starts_running == task->was_forked)
    add_span(tasks, task, starts_running ? SPAN_RUNNABLE : SPAN_RUNNING, task->start_ns, time_ns);
  // Two switches the same way mean that records were lost, and nothing is known between them.
  else if (task->state != STATE_UNKNOWN && starts_running != (task->state == SPAN_RUNNING))
    add_span(tasks, task, task->state, task->state_start_ns, time_ns);
  task->state = state;
  task->state_start_ns = time_ns;
  task->state_stack = starts_running ? STACK_EMPTY : task->next_stack;
  task->next_stack = STACK_EMPTY;
}

ThreadId tasks_thread(Tasks *tasks, const Origin *origin, int64_t time_ns) {
  Task *task = find_task(tasks, origin->process_id, origin->thread_id);
  note_time(tasks, task, time_ns);
  return row_of(tasks, task);
}

void tasks_expect_switch(Tasks *tasks, const Origin *origin, StackId stack) {
  find_task(tasks, origin->process_id, origin->thread_id)->next_stack = stack;
}

void tasks_finish(Tasks *tasks) {
  VEC_EACH (task, &tasks->all)
    end_task(tasks, task, tasks->last_ns);
}

void tasks_free(Tasks *tasks) {
  VEC_FREE(&tasks->runs);
  VEC_FREE(&tasks->all);
  map_free(&tasks->run_by_process);
  map_free(&tasks->by_thread);
}
