#include "record/sample/collect/perf_notes.h"

#include "base/memory.h"
#include "record/clock.h"
#include "record/sample/collect/looks.h"
#include "record/traced.h"

#include <unistd.h>

typedef struct {
  Roster *roster;
  Notes changes; // Of all processors, to be followed in the order of time.
  uint32_t own_process_id;
} Drain;

static Snapshot *take_snapshot(const Attribute *attribute, const SampleRecord *sample) {
  Wire chain = sample->chain;
  Snapshot *snapshot = snapshot_new(wire_left(&chain) / sizeof(uint64_t), sample->stack.size);
  snapshot->kernel_frame_count = 0;
  while (wire_left(&chain)) {
    uint64_t address = wire_u64(&chain);
    if (address < PERF_CONTEXT_MAX)
      snapshot->words[snapshot->kernel_frame_count++] = address;
  }
  memcpy(snapshot_stack(snapshot), sample->stack.data, sample->stack.size);
  const Machine *machine = traced_machine(sample->register_abi == PERF_SAMPLE_REGS_ABI_32);
  if (!machine || sample->register_abi == PERF_SAMPLE_REGS_ABI_NONE ||
      !registers_from_perf(&snapshot->registers, machine, attribute->user_registers,
                           sample->registers.bytes.at))
    snapshot->registers.machine = NULL;
  return snapshot;
}

static void note_sample(Roster *roster, Note note, const Record *record, const Attribute *attribute,
                        uint32_t event) {
  SampleRecord sample;
  if (notes_are_piling_up(roster->queue) || event > roster->settings->events.count ||
      !record_decode_sample(record, attribute, &sample)) {
    roster->troubles.lost_samples++;
    return;
  }
  note.kind = NOTE_SAMPLE;
  note.sample.event = event;
  note.sample.weight = (int64_t)sample.period;
  notes_add_snapshot(roster->queue, note, take_snapshot(attribute, &sample));
}

static bool read_task(const Record *record, Note *note) {
  TaskRecord task;
  if (!record_decode_task(record, &task))
    return false;
  note->kind = record->type == PERF_RECORD_FORK ? NOTE_THREAD : NOTE_EXIT;
  note->process_id = task.process_id;
  note->thread_id = task.thread_id;
  note->thread.parent_process_id = task.parent_process_id;
  note->thread.parent_thread_id = task.parent_thread_id;
  note->thread.state = SPAN_RUNNABLE;
  return true;
}

static bool read_name(const Record *record, Note *note) {
  NameRecord name;
  if (!record_decode_name(record, &name))
    return false;
  note->kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? NOTE_EXEC : NOTE_NAME;
  note->process_id = name.process_id;
  note->thread_id = name.thread_id;
  note->data = strndup(name.name.data, name.name.size);
  return true;
}

static bool read_mapping(Roster *roster, const Record *record, Note *note) {
  MappingRecord given;
  if (!record_decode_mapping(record, &given) || !given.is_code)
    return false;
  Mapping *mapping = memory_new(1, sizeof *mapping);
  *mapping =
      (Mapping){given.start, given.size, given.file_offset, given.path, .inode = given.inode};
  code_files_open(roster->files, given.process_id, mapping);
  note->kind = NOTE_MAPPINGS;
  note->data = mapping;
  note->data_size = sizeof *mapping;
  return true;
}

static bool read_change(Roster *roster, const Record *record, Note *note) {
  switch (record->type) {
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    note->kind = NOTE_SWITCH;
    note->state = !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? SPAN_RUNNING
                  : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SPAN_RUNNABLE
                                                                       : SPAN_WAITING;
    return true;
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    return read_task(record, note);
  case PERF_RECORD_COMM:
    return read_name(record, note);
  case PERF_RECORD_MMAP2:
    return read_mapping(roster, record, note);
  default:
    return false;
  }
}

static void receive(void *context, const Record *record, const Attribute *attribute,
                    uint32_t event) {
  Drain *drain = context;
  Troubles *troubles = &drain->roster->troubles;
  uint64_t lost;
  if (record->type == PERF_RECORD_LOST && record_decode_lost(record, &lost))
    *(attribute->sample_type & PERF_SAMPLE_STACK_USER ? &troubles->lost_samples
                                                      : &troubles->lost_records) += lost;
  troubles->throttles += record->type == PERF_RECORD_THROTTLE;
  // Id 0 is an idle processor, or a thread of another namespace.
  Origin origin = record_origin(record, attribute);
  if (!origin.thread_id || origin.thread_id == TASK_UNKNOWN ||
      origin.process_id == drain->own_process_id)
    return;
  Note note = {(int64_t)origin.time_ns, drain->changes.count, .process_id = origin.process_id,
               .thread_id = origin.thread_id};
  if (record->type == PERF_RECORD_SAMPLE) {
    note_sample(drain->roster, note, record, attribute, event);
    if (drain->roster->settings->target != TARGET_SYSTEM ||
        roster_thread(drain->roster, note.thread_id))
      return;
    // A thread that has had its processor since before the recording.
    VEC_PUSH(&drain->changes, (Note){note.time_ns - 1, .kind = NOTE_SWITCH, .state = SPAN_RUNNING,
                                     .process_id = note.process_id, .thread_id = note.thread_id});
  } else if (read_change(drain->roster, record, &note)) {
    VEC_PUSH(&drain->changes, note);
  }
}

// The records do not say when a thread was woken, only when it got a processor.
static void note_waking(Roster *roster, Followed *thread, int64_t time_ns) {
  ThreadClocks now;
  if (!roster_read_clocks(thread, &now) || now.turns <= thread->clocks.turns)
    return;
  Note note = roster_note(thread, NOTE_WOKEN, time_ns);
  note.delay_ns =
      (now.runnable_ns - thread->clocks.runnable_ns) / (int64_t)(now.turns - thread->clocks.turns);
  notes_add(roster->queue, note);
}

// By now the process may be in yet another program.
static void note_command(Roster *roster, const Followed *thread, const char *name) {
  size_t size = 0;
  g_autofree char *arguments = proc_read_whole(thread->id, "cmdline", &size);
  g_autofree char *current = size ? proc_read_name(thread->id) : NULL;
  if (current && g_str_equal(current, name))
    roster_note_command(roster, thread->id, (Str){arguments, size}, thread->start_ns);
}

static void follow(Roster *roster, Note note) {
  Followed *thread = roster_thread(roster, note.thread_id);
  if (note.kind == NOTE_THREAD) {
    roster_begin_thread(roster, note);
    return;
  }
  if (note.kind == NOTE_EXEC) {
    AUTO_FREE char *name = g_steal_pointer(&note.data);
    note_command(roster, roster_exec(roster, note, str_from(name)), name);
    return;
  }
  if (!thread && note.kind != NOTE_EXIT &&
      (roster->settings->target == TARGET_SYSTEM || roster->troubles.lost_records))
    thread = roster_adopt(roster, note.thread_id, note.time_ns);
  if (!thread || (note.time_ns < thread->start_ns && note.kind == NOTE_SWITCH)) {
    free(note.data);
    return;
  }
  if (note.kind == NOTE_EXIT) {
    // The kernel also takes its events from a process whose new program gains privileges.
    if (thread->process->thread_count == 1 && roster->settings->target != TARGET_SYSTEM &&
        proc_lives_on(thread->id))
      roster->troubles.escaped_process = thread->id;
    roster_end_thread(roster, thread, MAX(note.time_ns, thread->start_ns));
    return;
  }
  if (note.kind == NOTE_SWITCH) {
    if (thread->sight == SIGHT_BLOCKED)
      note_waking(roster, thread, note.time_ns);
    if (note.state == SPAN_WAITING)
      roster->last_wait_ns = note.time_ns;
    thread->sight = note.state == SPAN_WAITING ? SIGHT_DUE : SIGHT_RUNNING;
  }
  notes_add(roster->queue, note);
}

void perf_notes_drain(Roster *roster, PerfEvents *events, int64_t until_ns) {
  Drain drain = {roster, .own_process_id = (uint32_t)getpid()};
  perf_events_drain(events, until_ns, receive, &drain);
  notes_sort(drain.changes.items, drain.changes.count);
  VEC_EACH (note, &drain.changes)
    follow(roster, *note);
  VEC_FREE(&drain.changes);
}

void perf_notes_look(Roster *roster) {
  int64_t now_ns = clock_now_ns();
  VEC_EACH (entry, &roster->threads) {
    Followed *thread = *entry;
    if (thread->sight == SIGHT_BLOCKED) {
      looks_follow_holder(roster, thread, now_ns);
    } else if (thread->sight == SIGHT_DUE) {
      Note waking = roster_note(thread, NOTE_WOKEN, clock_now_ns());
      looks_take(roster, thread);
      // It has been woken. Unless a switch has come since, it waits for a processor.
      if (thread->sight == SIGHT_RUNNING)
        notes_add(roster->queue, waking);
    }
  }
}
