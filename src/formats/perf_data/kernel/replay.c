#include "formats/perf_data/kernel/replay.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "formats/perf_data/kernel/costs.h"
#include "formats/perf_data/kernel/event_order.h"

#include <sys/utsname.h>

// perf marks so the samples that a filter of the user's dropped.
enum { LOST_BY_FILTER = 1 << 15 };

struct Replay {
  Profile *profile;
  Counters *counters;
  Symbolizer *symbolizer;
  StackRows *rows;
  Timeline timeline;
  Tasks tasks;
  Costs costs;
  struct utsname machine;
  int64_t lost_records, lost_samples, throttle_count;
};

Replay *replay_new(Profile *profile, Counters *counters, Symbolizer *symbolizer) {
  Replay *replay = memory_new(1, sizeof *replay);
  *replay = (Replay){profile, counters, symbolizer, stack_rows_new(profile),
                     .timeline = {.profile = profile}};
  uname(&replay->machine);
  replay->tasks.timeline = &replay->timeline;
  replay->costs =
      (Costs){counters, &replay->tasks,
              .chain = {symbolizer, replay->rows, .architecture = replay->machine.machine}};
  costs_start(&replay->costs);
  return replay;
}

void replay_free(Replay *replay) {
  costs_free(&replay->costs);
  tasks_free(&replay->tasks);
  stack_rows_free(replay->rows);
  free(replay);
}

void replay_set_architecture(Replay *replay, const char *architecture) {
  replay->costs.chain.architecture = architecture;
}

static Origin origin_of(const Replay *replay, const Record *record) {
  const Counter *counter = perf_counters_of_record(replay->counters, record);
  return record_origin(record, counter ? &counter->attribute : &(Attribute){0});
}

static bool is_of_guest(const Record *record) {
  return record_cpu_mode(record) == PERF_RECORD_MISC_GUEST_KERNEL ||
         record_cpu_mode(record) == PERF_RECORD_MISC_GUEST_USER;
}

static bool replay_mapping(Replay *replay, const Record *record) {
  MappingRecord given;
  if (!record_decode_mapping(record, &given))
    return false;
  Mapping mapping = {given.start, given.size,     given.file_offset,
                     given.path,  given.build_id, .inode = given.inode};
  bool is_kernel = record_cpu_mode(record) == PERF_RECORD_MISC_KERNEL;
  if (given.is_code && !is_of_guest(record))
    symbolizer_map(replay->symbolizer, is_kernel ? KERNEL_PROCESS : given.process_id, &mapping);
  return true;
}

static bool replay_kernel_symbol(Replay *replay, const Record *record) {
  KernelSymbolRecord symbol;
  if (!record_decode_kernel_symbol(record, &symbol))
    return false;
  if (!symbol.is_removed)
    symbolizer_map(replay->symbolizer, KERNEL_PROCESS,
                   &(Mapping){symbol.start, symbol.size, .path = symbol.name});
  return true;
}

static bool replay_name(Replay *replay, const Record *record) {
  NameRecord name;
  if (!record_decode_name(record, &name))
    return false;
  if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC)) {
    tasks_rename(&replay->tasks, &name);
  } else if (name.process_id != KERNEL_PROCESS) {
    tasks_exec(&replay->tasks, &name, costs_known_time(origin_of(replay, record).time_ns));
    symbolizer_exec(replay->symbolizer, name.process_id);
  }
  return true;
}

static bool replay_task(Replay *replay, const Record *record) {
  TaskRecord task;
  if (!record_decode_task(record, &task))
    return false;
  if (record->type == PERF_RECORD_EXIT) {
    tasks_exit(&replay->tasks, &task, costs_known_time(task.time_ns));
    return true;
  }
  tasks_fork(&replay->tasks, &task, costs_known_time(task.time_ns));
  if (task.process_id != task.thread_id || task.process_id == KERNEL_PROCESS)
    return true;
  // perf makes up a fork for a process that was there before it, and then lists its mappings.
  if (record->misc & PERF_RECORD_MISC_FORK_EXEC || task.parent_process_id == KERNEL_PROCESS)
    symbolizer_exec(replay->symbolizer, task.process_id);
  else
    symbolizer_fork(replay->symbolizer, task.parent_process_id, task.process_id);
  return true;
}

static void replay_switch(Replay *replay, const Record *record) {
  SpanKind state = SPAN_RUNNING;
  if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
    state = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SPAN_RUNNABLE : SPAN_WAITING;
  Origin origin = origin_of(replay, record);
  tasks_switch(&replay->tasks, &origin, state, costs_known_time(origin.time_ns));
}

static bool replay_lost(Replay *replay, const Record *record) {
  uint64_t count;
  if (!record_decode_lost(record, &count))
    return false;
  int64_t *total = record->type == PERF_RECORD_LOST ? &replay->lost_records : &replay->lost_samples;
  if (!(record->misc & LOST_BY_FILTER) && __builtin_add_overflow(*total, count, total))
    *total = INT64_MAX;
  return true;
}

static bool fail_short(const char *subject, Error *error) {
  return error_set(error, "the record of %s is too short", subject);
}

static bool replay_deferred_chain(Replay *replay, const Record *record, Error *error) {
  DeferredChainRecord deferred;
  if (!record_decode_deferred_chain(record, &deferred))
    return fail_short("a call chain", error);
  Origin origin = origin_of(replay, record);
  return costs_add_deferred_chain(&replay->costs, &origin, &deferred, error);
}

bool replay_record(Replay *replay, const Record *record, Error *error) {
  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    return costs_add_sample(&replay->costs, record, error);
  case RECORD_DEFERRED_CHAIN:
    return replay_deferred_chain(replay, record, error);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    return replay_mapping(replay, record) || fail_short("a mapping", error);
  case PERF_RECORD_KSYMBOL:
    return replay_kernel_symbol(replay, record) || fail_short("a kernel symbol", error);
  case PERF_RECORD_COMM:
    return replay_name(replay, record) || fail_short("a thread's name", error);
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    return replay_task(replay, record) || fail_short("a fork or exit", error);
  case PERF_RECORD_LOST:
  case PERF_RECORD_LOST_SAMPLES:
    return replay_lost(replay, record) || fail_short("a loss", error);
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    replay_switch(replay, record);
    return true;
  case PERF_RECORD_THROTTLE:
    replay->throttle_count++;
    return true;
  default:
    return true;
  }
}

// Where counters can say what they lost, perf ends by telling the buffers' losses over again.
static int64_t count_lost(const Replay *replay) {
  bool is_told_twice = false;
  VEC_EACH (counter, &replay->counters->all)
    is_told_twice |= (counter->attribute.read_format & READ_FORMAT_LOST) != 0;
  if (is_told_twice)
    return replay->lost_records > replay->lost_samples ? replay->lost_records
                                                       : replay->lost_samples;
  int64_t sum;
  return __builtin_add_overflow(replay->lost_records, replay->lost_samples, &sum) ? INT64_MAX : sum;
}

static void warn_of_count(Profile *profile, int64_t count, const char *one, const char *several,
                          const char *rest) {
  if (count)
    profile_warn(profile, "%s %s %s", decimal_grouped(count, 0).text, count == 1 ? one : several,
                 rest);
}

static void warn(const Replay *replay) {
  Profile *profile = replay->profile;
  warn_of_count(profile, count_lost(replay), "sample was", "samples were",
                "lost while recording, and no figure counts them; record less often (-F) or with a "
                "larger buffer (-m)");
  warn_of_count(profile, replay->throttle_count, "pause in sampling was", "pauses in sampling were",
                "forced by the kernel's throttle, so figures are too low; record less often (-F)");
  warn_of_count(profile, replay->costs.stray_count, "sample was", "samples were",
                "skipped for belonging to no event that the recording describes");
  warn_of_count(profile, replay->costs.chain.foreign_stack_count, "stack was", "stacks were",
                "not unwound: quern unwinds only x86 and 64-bit Arm code");
}

bool replay_finish(Replay *replay, Error *error) {
  if (!costs_finish(&replay->costs, error))
    return false;
  warn(replay);
  tasks_finish(&replay->tasks);
  symbolizer_finish(replay->symbolizer);
  stack_rows_finish(replay->rows);
  timeline_finish(&replay->timeline);
  event_order_follow_counters(replay->profile, replay->counters);
  return true;
}
