#include "record/valgrind/scribe.h"

#include "base/memory.h"
#include "record/count/skip.h"
#include "record/process_status.h"
#include "record/valgrind/dump_files.h"
#include "record/valgrind/file_name.h"
#include "record/valgrind/log.h"
#include "record/valgrind/restyle.h"
#include "record/valgrind/summary.h"

// One program image in one process.
typedef struct {
  uint32_t serial;
  NameOrigin origin;
  DumpFiles files;
  Log log;
  bool has_tried_exec;
} Run;

struct Scribe {
  const ValgrindOptions *options;
  int64_t start_us;
  NameOrigin origin; // For a fork whose parent is gone.
  VEC(Run) runs;
  GHashTable *warnings; // Those given so far.
  GMutex lock;          // Guards the next.
  GArray *arriving;     // Processes in the midst of exec.
};

Scribe *scribe_new(const ValgrindOptions *options, pid_t first_process) {
  Scribe *scribe = memory_new(1, sizeof *scribe);
  *scribe = (Scribe){.options = options,
                     .start_us = g_get_monotonic_time(),
                     .origin = name_origin_of(first_process),
                     .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .arriving = g_array_new(false, false, sizeof(pid_t))};
  g_array_append_val(scribe->arriving, first_process);
  return scribe;
}

void scribe_free(Scribe *scribe) {
  name_origin_free(&scribe->origin);
  VEC_FREE(&scribe->runs);
  g_hash_table_unref(scribe->warnings);
  g_array_unref(scribe->arriving);
  free(scribe);
}

static void will_exec(void *context, pid_t process_id) {
  Scribe *scribe = context;
  g_mutex_lock(&scribe->lock);
  g_array_append_val(scribe->arriving, process_id);
  g_mutex_unlock(&scribe->lock);
}

static void note_arrival(Scribe *scribe, pid_t process_id) {
  g_mutex_lock(&scribe->lock);
  for (guint i = scribe->arriving->len; i--;)
    if (g_array_index(scribe->arriving, pid_t, i) == process_id)
      g_array_remove_index_fast(scribe->arriving, i);
  g_mutex_unlock(&scribe->lock);
}

bool scribe_has_work(Scribe *scribe, const Server *server) {
  g_mutex_lock(&scribe->lock);
  bool has_work = server_is_attended(server);
  for (guint i = 0; !has_work && i < scribe->arriving->len; i++)
    has_work = process_status(g_array_index(scribe->arriving, pid_t, i)).is_alive;
  g_mutex_unlock(&scribe->lock);
  return has_work;
}

static Run *find_run(Scribe *scribe, const Process *process) {
  VEC_EACH (run, &scribe->runs)
    if (run->serial == process->serial)
      return run;
  return NULL;
}

static const NameOrigin *origin_of_parent(const Scribe *scribe, pid_t parent) {
  const Run *latest = NULL;
  VEC_EACH (run, &scribe->runs)
    if (run->origin.process_id == parent && (!latest || run->serial > latest->serial))
      latest = run;
  return latest ? &latest->origin : &scribe->origin;
}

static bool shares_log(const Scribe *scribe, const Log *log) {
  VEC_EACH (run, &scribe->runs)
    if (run->log.process_id != log->process_id && !g_strcmp0(run->log.path, log->path))
      return true;
  return false;
}

// If its file cannot be made, the log goes to the descriptor.
static void open_log(const Scribe *scribe, Run *run, bool is_fork, pid_t parent) {
  const char *pattern = scribe->options->log_file;
  Log *log = &run->log;
  Error error;
  if (log->is_silenced)
    return;
  log->path = pattern ? file_name_expand(pattern, &run->origin, &error) : NULL;
  bool is_shared = shares_log(scribe, log);
  if (pattern && (!log->path || (!is_shared && !dump_files_clear(log->path, &error)))) {
    g_clear_pointer(&log->path, g_free);
    log_problem(log, "Error", error.message);
  }
  if (!is_fork || (log->path && !is_shared))
    log_greet(log, run->files.command, parent);
}

static void began(void *context, const Process *process, bool is_fork) {
  Scribe *scribe = context;
  const ValgrindOptions *options = scribe->options;
  pid_t id = process->process_id, parent = process_status(id).parent;
  note_arrival(scribe, id);
  Run run = {.serial = process->serial,
             .origin = is_fork ? name_origin_inherit(origin_of_parent(scribe, parent), id)
                               : name_origin_of(id),
             .files = {options, .command = g_strndup(process->journal->command, TEXT_SIZE),
                       .process_id = id},
             .log = {options, NULL, id, scribe->start_us, is_fork && options->silences_forks}};
  open_log(scribe, &run, is_fork, parent);
  Error error;
  run.files.path = file_name_expand(options->out_file, &run.origin, &error);
  bool starts_empty = options->tool == TOOL_CALLGRIND && !is_fork;
  if (!run.files.path || (starts_empty && !dump_files_clear(run.files.path, &error)))
    log_problem(&run.log, "Error", error.message);
  VEC_PUSH(&scribe->runs, run);
}

static bool matches_any(const char *patterns, const char *text) {
  g_auto(GStrv) list = g_strsplit(patterns ? patterns : "", ",", 0);
  for (char **pattern = list; *pattern; pattern++)
    if (**pattern && g_pattern_match_simple(*pattern, text))
      return true;
  return false;
}

static bool skips(void *context, const Process *process, const Request *request) {
  Scribe *scribe = context;
  const ValgrindOptions *options = scribe->options;
  Run *run = find_run(scribe, process);
  if (run && (pid_t)request->process_id == process->process_id)
    run->has_tried_exec = true;
  return !options->traces_children ||
         matches_any(request->is_program ? options->skipped_programs : options->skipped_arguments,
                     request->text);
}

static void log_warnings(Scribe *scribe, const Run *run, const Profile *profile) {
  VEC_EACH (warning, &profile->warnings) {
    const char *text = profile_string(profile, *warning).data;
    if (g_hash_table_add(scribe->warnings, g_strdup(text)))
      log_problem(&run->log, "Warning", text);
  }
}

// `trigger` is null at the end.
static void write_dump(Scribe *scribe, Run *run, Process *process, const char *trigger) {
  Error error;
  AUTO_PROFILE Profile *profile = process_take_profile(process, &error);
  if (!profile) {
    log_problem(&run->log, "Error", error.message);
    return;
  }
  if (!run->files.path)
    return;
  // Until the last process ends, a pattern may yet match.
  if (!trigger && scribe->runs.count == 1)
    objects_check_watches(process->recording->objects, profile);
  skip_functions(profile, (char **)scribe->options->skipped->pdata);
  if (scribe->options->separated_callers > 0)
    profile_warn(profile, "with --separate-callers, costs have no lines, instructions or jumps");
  log_warnings(scribe, run, profile);
  restyle_profile(profile, scribe->options);
  if (!dump_files_write(&run->files, profile, trigger, &error)) {
    log_problem(&run->log, "Error", error.message);
  } else if (!trigger) {
    g_autofree char *summary =
        valgrind_summary(scribe->options->tool, profile, run->files.totals.items);
    log_note(&run->log, summary);
  }
}

static void dumped(void *context, Process *process, const char *description) {
  write_dump(context, find_run(context, process), process, description);
}

// As under Valgrind, what a process did before exec is in no file.
static void ended(void *context, Process *process, bool is_gone) {
  Scribe *scribe = context;
  Run *run = find_run(scribe, process);
  if (!is_gone || !run->has_tried_exec)
    write_dump(scribe, run, process, NULL);
  name_origin_free(&run->origin);
  dump_files_free(&run->files);
  g_free(run->log.path);
  *run = scribe->runs.items[--scribe->runs.count];
}

Listener scribe_listener(Scribe *scribe) {
  return (Listener){scribe, began, skips, will_exec, dumped, ended};
}
