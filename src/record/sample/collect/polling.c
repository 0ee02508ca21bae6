#include "record/sample/collect/polling.h"

#include "base/radix.h"
#include "record/clock.h"
#include "record/sample/collect/looks.h"

#include <fcntl.h>
#include <unistd.h>

enum {
  LINE_SIZE = 128,
  MOST_NEW_IDS = 1024,
  IDLE_THREADS_PER_ROUND = 16,
  ROUNDS_UNTIL_IDLE = 16,
  CHECK_INTERVAL_NS = 10 * NS_PER_MS,
  LISTING_INTERVAL_NS = 250 * NS_PER_MS,
};

static uint32_t read_last_id(const Polling *polling) {
  char text[LINE_SIZE];
  const char *field = proc_reread(polling->load_fd, text, sizeof text) ? strrchr(text, ' ') : NULL;
  return field ? (uint32_t)strtoul(field, NULL, DECIMAL) : 0;
}

Polling polling_start(void) {
  Polling polling = {.load_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
                     .listed_ns = clock_now_ns()};
  polling.last_id = read_last_id(&polling);
  return polling;
}

void polling_free(Polling *polling) {
  if (polling->load_fd >= 0)
    close(polling->load_fd);
}

static void note_clocks(Roster *roster, Followed *thread, int64_t previous_ns) {
  Note note = roster_note(thread, NOTE_CLOCKS, thread->seen_ns);
  note.poll.clocks = thread->clocks;
  note.poll.is_blocked = thread->sight == SIGHT_BLOCKED;
  note.poll.previous_ns = previous_ns;
  notes_add(roster->queue, note);
}

static void note_name(Roster *roster, const Followed *thread, int64_t time_ns) {
  g_autofree char *name = proc_read_name(thread->id);
  if (name)
    notes_add_text(roster->queue, roster_note(thread, NOTE_NAME, time_ns), str_from(name));
}

static Followed *begin_program(Roster *roster, Note note, const Followed *before, Str name) {
  if (before) {
    note.time_ns = MAX(note.time_ns, before->seen_ns);
    note.thread.clocks = before->clocks;
  }
  return roster_exec(roster, note, name);
}

// It was born about as long ago as it has been running and runnable.
static void consider(Roster *roster, uint32_t id, int64_t now_ns) {
  ThreadStatus status;
  if (roster_thread(roster, id) || !proc_read_status(id, &status) || status.state == 'Z' ||
      !(roster_process(roster, status.process_id) ||
        roster_process(roster, status.parent_process_id)))
    return;
  ThreadClocks clocks = {0};
  proc_read_clocks(id, &clocks);
  Note note = {now_ns - clocks.running_ns - clocks.runnable_ns, .process_id = status.process_id,
               .thread_id = id,
               .thread = {.parent_process_id = status.parent_process_id,
                          .inner_id = status.inner_id,
                          .state = SPAN_RUNNING}};
  const Followed *first = roster_thread(roster, status.process_id);
  note.time_ns = MAX(note.time_ns, first ? first->start_ns : 0);
  note_name(roster, roster_begin_thread(roster, note), note.time_ns);
}

static void list_followed(Roster *roster, int64_t now_ns) {
  for (size_t i = 0; i < roster->threads.count; i++) {
    const Followed *thread = roster->threads.items[i];
    AUTO_VEC Ids ids = thread->id == thread->process->id ? proc_list(thread->id) : (Ids){0};
    VEC_EACH (id, &ids)
      consider(roster, *id, now_ns);
  }
}

// Ids are given out in order, so one line tells whether anything was born. A thread has its id a
// moment before it is in /proc, and some containers fake that line: hence the listings.
static void discover(Polling *polling, Roster *roster, int64_t now_ns) {
  uint32_t last_id = read_last_id(polling);
  bool has_leapt = last_id - polling->last_id > MOST_NEW_IDS;
  for (uint32_t id = polling->last_id; !has_leapt && id <= last_id; id++)
    if (id > polling->last_id || !polling->has_confirmed_last)
      consider(roster, id, now_ns);
  polling->has_confirmed_last = last_id == polling->last_id;
  polling->last_id = last_id;
  if (has_leapt) {
    AUTO_VEC Ids processes = proc_list(0);
    VEC_EACH (id, &processes)
      consider(roster, *id, now_ns);
  }
  if (has_leapt || now_ns - polling->listed_ns > LISTING_INTERVAL_NS) {
    polling->listed_ns = now_ns;
    list_followed(roster, now_ns);
  }
}

static Followed *hear_of_program(Roster *roster, Note note, const Message *message, Str arguments) {
  Followed *thread = roster_thread(roster, note.thread_id);
  if (thread && !thread->process->has_agent &&
      (thread->process->program_inode ?: message->program_inode) == message->program_inode)
    return thread;
  g_autofree char *first = g_strndup(arguments.data, arguments.size);
  g_autofree char *name = g_path_get_basename(first);
  note.time_ns -= message->cpu_ns - (thread ? thread->clocks.running_ns : 0);
  // When another thread than the first calls exec, both seem to end, and its clock goes on.
  if (!thread)
    note.time_ns = MAX(note.time_ns, roster_last_seen_ns(roster, note.process_id));
  note.time_ns = MIN(note.time_ns, message->time_ns);
  return begin_program(roster, note, thread, str_from(name));
}

Followed *polling_hear(Roster *roster, const Message *message, Str bytes) {
  Note note = {message->time_ns, .process_id = message->process_id, .thread_id = message->thread_id,
               .thread = {.parent_process_id = message->parent_process_id, .state = SPAN_RUNNING}};
  Followed *thread = roster_thread(roster, note.thread_id);
  if (thread && thread->sight == SIGHT_GONE && message->time_ns > thread->active_ns) {
    roster_end_thread(roster, thread, thread->seen_ns); // Its id is in use again.
    thread = NULL;
  }
  if (message->kind == MESSAGE_PROGRAM) {
    thread = hear_of_program(roster, note, message, bytes);
  } else if (!thread && message->kind != MESSAGE_FAREWELL) {
    note.time_ns -= message->cpu_ns;
    thread = roster_begin_thread(roster, note);
  }
  if (!thread)
    return NULL;
  if (message->program_inode)
    thread->process->program_inode = message->program_inode;
  thread->process->has_agent = !(message->flags & MESSAGE_WITHDRAWS);
  thread->has_said_farewell =
      message->kind == MESSAGE_FAREWELL && !(message->flags & MESSAGE_WITHDRAWS);
  if (message->kind == MESSAGE_FAREWELL && bytes.size)
    notes_add_text(roster->queue, roster_note(thread, NOTE_NAME, message->time_ns),
                   (Str){bytes.data, strnlen(bytes.data, bytes.size)});
  if (message->time_ns > thread->seen_ns) {
    int64_t previous_ns = thread->seen_ns;
    thread->seen_ns = message->time_ns;
    thread->sight = thread->sight == SIGHT_GONE ? SIGHT_GONE : SIGHT_RUNNING;
    thread->clocks.running_ns = MAX(thread->clocks.running_ns, message->cpu_ns);
    if (thread->has_said_farewell && message->flags & MESSAGE_NEVER_WAITED)
      thread->clocks.runnable_ns = message->time_ns - thread->start_ns;
    note_clocks(roster, thread, previous_ns);
  }
  return thread;
}

// The agent tells of an exec, but not of one into a program that it cannot enter.
static bool has_executed(Roster *roster, Followed *thread, int64_t now_ns) {
  FollowedProcess *process = thread->process;
  uint64_t inode = thread->id == process->id ? proc_program_inode(process->id) : 0;
  if (!inode || inode == process->program_inode)
    return false;
  if (!process->program_inode) {
    roster_describe_process(roster, thread, thread->start_ns);
    return false;
  }
  g_autofree char *name = proc_read_name(thread->id);
  Note note = {thread->seen_ns, .process_id = process->id, .thread_id = thread->id};
  thread = begin_program(roster, note, thread, str_from(name));
  roster_describe_process(roster, thread, thread->start_ns);
  thread->checked_ns = now_ns;
  return true;
}

// Returns false if the roster has changed.
static bool poll_thread(Roster *roster, Followed *thread, int64_t now_ns) {
  ThreadClocks clocks;
  if (thread->is_seized)
    return true;
  if (!roster_read_clocks(thread, &clocks)) {
    thread->sight = SIGHT_GONE;
    thread->active_ns = now_ns;
    return true;
  }
  if (thread->sight == SIGHT_BLOCKED && clocks.turns == thread->clocks.turns) {
    thread->seen_ns = now_ns;
    looks_follow_holder(roster, thread, now_ns);
    return true;
  }
  int64_t previous_ns = thread->seen_ns;
  bool is_due = now_ns - thread->checked_ns > CHECK_INTERVAL_NS;
  if ((is_due || !thread->process->has_agent) && has_executed(roster, thread, now_ns))
    return false;
  thread->earlier_running_ns = thread->clocks.running_ns;
  clocks.wait_count = thread->clocks.wait_count;
  thread->clocks = clocks;
  looks_take(roster, thread);
  ThreadStatus status;
  if (roster->settings->wants_wakeups && proc_read_status(thread->id, &status))
    thread->clocks.wait_count = status.wait_count;
  thread->active_ns = thread->seen_ns;
  if (thread->sight == SIGHT_GONE) // A zombie, which ended when it had used its last CPU time.
    thread->seen_ns =
        thread->has_said_farewell
            ? MIN(thread->seen_ns,
                  previous_ns + MAX(0, clocks.running_ns - thread->earlier_running_ns))
            : thread->seen_ns;
  note_clocks(roster, thread, previous_ns);
  if (is_due) {
    thread->checked_ns = now_ns;
    note_name(roster, thread, thread->seen_ns);
  }
  return true;
}

// A thread is kept for a round after it has gone, as its last messages may still come.
static void remove_gone(Roster *roster) {
  for (size_t i = roster->threads.count; i--;) {
    Followed *thread = roster->threads.items[i];
    if (thread->sight != SIGHT_GONE)
      continue;
    int64_t unseen_ns = thread->has_said_farewell ? 0 : thread->active_ns - thread->seen_ns;
    roster_end_thread(roster, thread, thread->seen_ns + unseen_ns / 2);
  }
}

// The clocks hold all that an idle thread does between polls, so many of them can take turns.
void polling_round(Polling *polling, Roster *roster, bool is_last) {
  int64_t now_ns = clock_now_ns();
  int64_t idle_ns = ROUNDS_UNTIL_IDLE * settings_round_ns(roster->settings);
  remove_gone(roster);
  discover(polling, roster, now_ns);
  size_t idle_count = 0, first_idle = polling->next_idle;
  for (size_t i = 0; i < roster->threads.count; i++) {
    Followed *thread = roster->threads.items[i];
    bool is_idle = thread->sight == SIGHT_BLOCKED && now_ns - thread->active_ns > idle_ns;
    if (is_idle && idle_count++ - first_idle >= IDLE_THREADS_PER_ROUND && !is_last)
      continue;
    if (thread->sight != SIGHT_GONE && !poll_thread(roster, thread, now_ns) &&
        i < roster->threads.count)
      poll_thread(roster, roster->threads.items[i], now_ns);
  }
  first_idle += IDLE_THREADS_PER_ROUND;
  polling->next_idle = first_idle < idle_count ? first_idle : 0;
  if (is_last)
    remove_gone(roster);
}
