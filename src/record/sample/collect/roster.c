#include "record/sample/collect/roster.h"

#include "base/memory.h"
#include "record/traced.h"

#include <elf.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 4096 };

void roster_start(Roster *roster) {
  roster->threads_by_id = g_hash_table_new(NULL, NULL);
  roster->processes_by_id = g_hash_table_new_full(NULL, NULL, NULL, free);
}

static void remove_thread(Roster *roster, Followed *thread) {
  Followed *last = roster->threads.items[--roster->threads.count];
  roster->threads.items[last->index = thread->index] = last;
  g_hash_table_remove(roster->threads_by_id, GUINT_TO_POINTER(thread->id));
  if (!--thread->process->thread_count)
    g_hash_table_remove(roster->processes_by_id, GUINT_TO_POINTER(thread->process->id));
  if (thread->clocks_fd >= 0)
    close(thread->clocks_fd);
  if (thread->call_fd >= 0)
    close(thread->call_fd);
  free(thread);
}

void roster_free(Roster *roster) {
  while (roster->threads.count)
    remove_thread(roster, roster->threads.items[roster->threads.count - 1]);
  VEC_FREE(&roster->threads);
  g_hash_table_unref(roster->threads_by_id);
  g_hash_table_unref(roster->processes_by_id);
}

Followed *roster_thread(const Roster *roster, uint32_t id) {
  return g_hash_table_lookup(roster->threads_by_id, GUINT_TO_POINTER(id));
}

FollowedProcess *roster_process(const Roster *roster, uint32_t id) {
  return g_hash_table_lookup(roster->processes_by_id, GUINT_TO_POINTER(id));
}

int64_t roster_last_seen_ns(const Roster *roster, uint32_t process_id) {
  Departure departure = roster->departures[process_id % DEPARTURES_KEPT];
  int64_t seen_ns = departure.process_id == process_id ? departure.time_ns : 0;
  const FollowedProcess *process = roster_process(roster, process_id);
  for (size_t i = 0; process && i < roster->threads.count; i++)
    if (roster->threads.items[i]->process == process)
      seen_ns = MAX(seen_ns, roster->threads.items[i]->seen_ns);
  return seen_ns;
}

static Followed *add_thread(Roster *roster, const Note *note) {
  Followed *namesake = roster_thread(roster, note->thread_id);
  if (namesake)
    remove_thread(roster, namesake);
  FollowedProcess *process = roster_process(roster, note->process_id);
  if (!process) {
    const FollowedProcess *parent = roster_process(roster, note->thread.parent_process_id);
    process = memory_new(1, sizeof *process);
    *process =
        (FollowedProcess){note->process_id, .program_inode = parent ? parent->program_inode : 0};
    g_hash_table_insert(roster->processes_by_id, GUINT_TO_POINTER(process->id), process);
  }
  process->thread_count++;
  roster->last_wait_ns = MAX(roster->last_wait_ns, note->time_ns);
  Followed *thread = memory_new(1, sizeof *thread);
  *thread = (Followed){.id = note->thread_id,
                       .inner_id = note->thread.inner_id,
                       .process = process,
                       .index = roster->threads.count,
                       .clocks_fd = -1,
                       .call_fd = -1,
                       .start_ns = note->time_ns,
                       .seen_ns = note->time_ns,
                       .active_ns = note->time_ns,
                       .sight = note->thread.state == SPAN_WAITING ? SIGHT_DUE : SIGHT_RUNNING,
                       .clocks = note->thread.clocks};
  VEC_PUSH(&roster->threads, thread);
  g_hash_table_insert(roster->threads_by_id, GUINT_TO_POINTER(thread->id), thread);
  return thread;
}

Followed *roster_begin_thread(Roster *roster, Note note) {
  note.kind = NOTE_THREAD;
  notes_add(roster->queue, note);
  return add_thread(roster, &note);
}

Followed *roster_exec(Roster *roster, Note note, Str name) {
  for (size_t i = roster->threads.count; i-- && roster_process(roster, note.process_id);)
    if (roster->threads.items[i]->process->id == note.process_id)
      remove_thread(roster, roster->threads.items[i]);
  note.kind = NOTE_EXEC;
  note.thread.state = SPAN_RUNNING;
  notes_add_text(roster->queue, note, name);
  return add_thread(roster, &note);
}

void roster_note_command(Roster *roster, uint32_t process_id, Str arguments, int64_t time_ns) {
  size_t size = MIN(arguments.size, LONGEST_COMMAND);
  while (size && !arguments.data[size - 1])
    size--;
  char text[LONGEST_COMMAND];
  for (size_t i = 0; i < size; i++)
    text[i] = arguments.data[i] ?: ' ';
  if (size)
    notes_add_text(roster->queue, (Note){time_ns, .kind = NOTE_COMMAND, .process_id = process_id},
                   (Str){text, size});
}

void roster_note_mappings(Roster *roster, Note note, Mappings mappings) {
  note.kind = NOTE_MAPPINGS;
  note.data = mappings.items;
  note.data_size = mappings.count * sizeof *mappings.items;
  notes_add(roster->queue, note);
}

// A process whose first thread has ended tells of itself only through the others.
void roster_describe_process(Roster *roster, const Followed *thread, int64_t time_ns) {
  thread->process->program_inode = proc_program_inode(thread->id);
  size_t size = 0;
  g_autofree char *arguments = proc_read_whole(thread->id, "cmdline", &size);
  roster_note_command(roster, thread->process->id, (Str){arguments, size}, time_ns);
  Note note = roster_note(thread, NOTE_MAPPINGS, time_ns);
  note.mappings.replaces_all = true;
  roster_note_mappings(roster, note, code_files_list_live(roster->files, thread->id));
}

// In a kernel without the scheduler's account, every poll seems to be a new turn.
bool roster_read_clocks(Followed *thread, ThreadClocks *clocks) {
  if (proc_read_kept_clocks(&thread->clocks_fd, thread->id, clocks))
    return true;
  ThreadStat stat;
  if (thread->clocks_fd >= 0 || !proc_read_stat(thread->id, &stat))
    return false;
  *clocks = (ThreadClocks){stat.cpu_ns, .turns = thread->clocks.turns + 1};
  return true;
}

Followed *roster_adopt(Roster *roster, uint32_t thread_id, int64_t time_ns) {
  ThreadStatus status;
  if (!proc_read_status(thread_id, &status) || status.state == 'Z' || status.state == 'X')
    return NULL;
  bool is_new_process = !roster_process(roster, status.process_id);
  Note note = {time_ns, .kind = NOTE_THREAD, .process_id = status.process_id,
               .thread_id = thread_id,
               .thread = {.parent_process_id = status.parent_process_id,
                          .inner_id = status.inner_id,
                          .state = status.state == 'R' ? SPAN_RUNNING : SPAN_WAITING}};
  Followed *thread = add_thread(roster, &note);
  roster_read_clocks(thread, &thread->clocks);
  thread->clocks.wait_count = status.wait_count;
  note.thread.clocks = thread->clocks;
  notes_add(roster->queue, note);
  notes_add_text(roster->queue, roster_note(thread, NOTE_NAME, time_ns), str_from(status.name));
  if (is_new_process)
    roster_describe_process(roster, thread, time_ns);
  return thread;
}

void roster_end_thread(Roster *roster, Followed *thread, int64_t time_ns) {
  notes_add(roster->queue, roster_note(thread, NOTE_EXIT, time_ns));
  uint32_t process_id = thread->process->id;
  roster->departures[process_id % DEPARTURES_KEPT] = (Departure){process_id, time_ns};
  remove_thread(roster, thread);
}

const Machine *roster_machine(FollowedProcess *process, uint64_t pc, uint64_t stack_pointer) {
  if (pc > UINT32_MAX || stack_pointer > UINT32_MAX)
    return traced_machine(false);
  char start[EI_NIDENT];
  if (!process->machine && proc_read_start(process->id, process->id, "exe", start, sizeof start))
    process->machine = traced_machine(start[EI_CLASS] == ELFCLASS32);
  return process->machine;
}
