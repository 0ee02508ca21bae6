#include "record/sample/build/census.h"

#include "base/memory.h"
#include "record/sample/build/polls.h"
#include "record/sample/build/switches.h"

void census_start(Census *census) {
  census->tasks = g_hash_table_new(NULL, NULL);
  census->processes = g_hash_table_new_full(NULL, NULL, NULL, free);
}

Task *census_task(const Census *census, uint32_t thread_id) {
  return g_hash_table_lookup(census->tasks, GUINT_TO_POINTER(thread_id));
}

static Process *find_process(const Census *census, uint32_t id) {
  return g_hash_table_lookup(census->processes, GUINT_TO_POINTER(id));
}

void census_end_thread(Census *census, Task *task, int64_t time_ns) {
  int64_t start_ns = task->ledger.start_ns, end_ns = MAX(time_ns, task->now_ns);
  if (census->books->settings->route == ROUTE_PERF)
    switches_end(task, census_task(census, task->holder), end_ns);
  else
    polls_end(task, end_ns);
  ledger_close(&task->ledger, end_ns);
  task_enter(task, end_ns, SPAN_LIFE, PATH_EMPTY);
  timeline_add_span(&census->books->timeline,
                    (Span){start_ns, end_ns - start_ns, task->ledger.thread, .kind = SPAN_LIFE});
  task->process->thread_count--;
  g_hash_table_remove(census->tasks, GUINT_TO_POINTER(task->id));
  stack_owner_free(&task->stack);
  free(task);
}

static Process *begin_part(Census *census, Part part) {
  Process *process = find_process(census, part.process_id);
  if (!process) {
    process = memory_new(1, sizeof *process);
    g_hash_table_insert(census->processes, GUINT_TO_POINTER(part.process_id), process);
  }
  *process = (Process){.part = (PartId)VEC_PUSH(&census->books->profile->parts, part)};
  return process;
}

static void add_task(Census *census, Process *process, const Note *note, StringId name) {
  Thread thread = {process->part, ++process->numbered_threads, name, note->thread_id};
  Task *task = memory_new(1, sizeof *task);
  *task =
      (Task){.id = note->thread_id,
             .process = process,
             .ledger = {census->books, (ThreadId)VEC_PUSH(&census->books->profile->threads, thread),
                        .start_ns = note->time_ns},
             .stack = {note->process_id, &process->search, .live.thread_id = note->thread_id},
             .state = note->thread.state,
             .state_start_ns = note->time_ns,
             .now_ns = note->time_ns,
             .poll_ns = note->time_ns,
             .clocks = note->thread.clocks,
             .wait.lock = NO_LOCK};
  process->thread_count++;
  g_hash_table_insert(census->tasks, GUINT_TO_POINTER(task->id), task);
  if (note->thread_id == note->process_id && note->thread.inner_id)
    symbolizer_set_inner_id(census->books->symbolizer, note->process_id, note->thread.inner_id);
}

static Process *begin_forked(Census *census, const Note *note) {
  uint32_t parent_id = note->thread.parent_process_id;
  const Process *parent = find_process(census, parent_id);
  Part part = {note->process_id, parent_id,
               .command = parent ? census->books->profile->parts.items[parent->part].command : 0};
  if (parent)
    symbolizer_fork(census->books->symbolizer, parent_id, note->process_id);
  else
    symbolizer_exec(census->books->symbolizer, note->process_id);
  return begin_part(census, part);
}

void census_begin_thread(Census *census, const Note *note) {
  Task *namesake = census_task(census, note->thread_id);
  if (namesake)
    census_end_thread(census, namesake, namesake->now_ns);
  const Task *creator = census_task(census, note->thread.parent_thread_id)
                            ?: census_task(census, note->process_id)
                            ?: census_task(census, note->thread.parent_process_id);
  StringId name = creator ? census->books->profile->threads.items[creator->ledger.thread].name : 0;
  Process *process = find_process(census, note->process_id);
  if (!process || (!process->thread_count && note->thread_id == note->process_id))
    process = begin_forked(census, note);
  add_task(census, process, note, name);
}

static void end_threads(Census *census, const Process *process, int64_t time_ns) {
  g_autoptr(GList) tasks = g_hash_table_get_values(census->tasks);
  for (GList *entry = tasks; entry; entry = entry->next)
    if (!process || ((Task *)entry->data)->process == process)
      census_end_thread(census, entry->data, time_ns);
}

void census_exec(Census *census, const Note *note) {
  Profile *profile = census->books->profile;
  const Process *before = find_process(census, note->process_id);
  bool goes_on = before && before->thread_count;
  StringId name = profile_intern(profile, (Str){note->data, note->data_size});
  Part part = {note->process_id,
               goes_on ? profile->parts.items[before->part].parent_process_id
                       : note->thread.parent_process_id,
               .command = name};
  Task *task = census_task(census, note->thread_id);
  if (task)
    census_end_thread(census, task, note->time_ns);
  if (before && before->thread_count)
    end_threads(census, before, note->time_ns);
  symbolizer_exec(census->books->symbolizer, note->process_id);
  add_task(census, begin_part(census, part), note, name);
}

void census_set_command(Census *census, const Note *note) {
  Profile *profile = census->books->profile;
  const Process *process = find_process(census, note->process_id);
  if (process)
    profile->parts.items[process->part].command =
        profile_intern(profile, (Str){note->data, note->data_size});
}

static void mark_survivors(Census *census) {
  Profile *profile = census->books->profile;
  size_t count = 0;
  g_autoptr(GList) processes = g_hash_table_get_values(census->processes);
  for (GList *entry = processes; entry; entry = entry->next) {
    const Process *process = entry->data;
    profile->parts.items[process->part].flags |= process->thread_count ? PART_IS_CUT_SHORT : 0;
    count += process->thread_count != 0;
  }
  if (count)
    profile_warn(profile, "%zu %s still running when the program ended, and %s cut short there",
                 count, count == 1 ? "process was" : "processes were", count == 1 ? "is" : "are");
}

void census_finish(Census *census, int64_t end_ns) {
  if (census->books->settings->target == TARGET_PROGRAM)
    mark_survivors(census);
  end_threads(census, NULL, end_ns);
  g_hash_table_unref(census->tasks);
  g_hash_table_unref(census->processes);
}

void census_withdraw_agent(Census *census, const Process *process) {
  GHashTableIter all;
  g_hash_table_iter_init(&all, census->tasks);
  for (void *task; g_hash_table_iter_next(&all, NULL, &task);)
    ((Task *)task)->ledger.has_agent &= ((Task *)task)->process != process;
}
