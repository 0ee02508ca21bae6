#include "record/valgrind/massif.h"

#include "base/map.h"
#include "base/memory.h"
#include "formats/massif/write_tree.h"
#include "formats/output.h"
#include "record/valgrind/dump_files.h"
#include "record/valgrind/file_name.h"
#include "record/valgrind/log.h"
#include "record/valgrind/snapshots.h"
#include "record/valgrind/stand_in.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
  const ValgrindOptions *options;
  const Profile *profile;
  Snapshots *snapshots;
  NameOrigin origin;
  Log log;
} Writer;

static void write_line(FILE *stream, const char *key, const char *text) {
  g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
  fprintf(stream, "%s: %s\n", key, line);
}

static void write_heading(FILE *stream, const Writer *writer, PartId part) {
  const ValgrindOptions *options = writer->options;
  g_autoptr(GString) words = g_string_new(NULL);
  for (guint i = 0; i < options->words->len; i++)
    if (!g_str_has_prefix(options->words->pdata[i], "--tool="))
      g_string_append_printf(words, words->len ? " %s" : "%s", (char *)options->words->pdata[i]);
  write_line(stream, "desc", words->len ? words->str : "(none)");
  write_line(stream, "cmd",
             profile_string(writer->profile, writer->profile->parts.items[part].command).data);
  write_line(stream, "time_unit", options->massif.time_unit);
}

static void write_snapshots(FILE *stream, const Writer *writer, PartId part) {
  const MassifOptions *options = &writer->options->massif;
  const MassifTreeStyle style = {options->depth, options->threshold_percent,
                                 (char **)options->allocators->pdata,
                                 writer->options->shows_below_main};
  const SnapshotList *list = snapshots_finish(writer->snapshots, writer->profile, part);
  int64_t since_detail = 0;
  VEC_EACH (snapshot, list) {
    const Moment *moment = &snapshot->moment;
    bool is_peak = moment->flags & MOMENT_IS_PEAK;
    since_detail = is_peak ? 0 : (since_detail + 1) % options->detail_interval;
    fprintf(stream,
            "#-----------\nsnapshot=%td\n#-----------\ntime=%" PRId64 "\nmem_heap_B=%" PRId64
            "\nmem_heap_extra_B=%" PRId64 "\nmem_stacks_B=%" PRId64 "\nheap_tree=%s\n",
            snapshot - list->items, moment->time, moment->live_bytes, moment->overhead_bytes,
            moment->stack_bytes,
            is_peak        ? "peak"
            : since_detail ? "empty"
                           : "detailed");
    if (!since_detail)
      massif_write_tree(stream, writer->profile, snapshot, &style);
  }
}

static bool write_file(Writer *writer, PartId part, pid_t process_id, Error *error) {
  writer->origin.process_id = process_id;
  g_autofree char *path = file_name_expand(writer->options->out_file, &writer->origin, error);
  Output *output = path ? output_open(path, error) : NULL;
  if (!output)
    return false;
  write_heading(output_stream(output), writer, part);
  write_snapshots(output_stream(output), writer, part);
  return output_commit(output, error);
}

// By part: whether Massif would have written its file. A fork is followed, and an exec only with
// --trace-children; either way, what came before an exec is in no file. But we do keep the first.
static bool *choose_parts(const Writer *writer) {
  const Profile *profile = writer->profile;
  bool *is_followed = memory_new(profile->parts.count, sizeof *is_followed);
  AUTO_MAP Map latest = {0};
  for (PartId id = 0; id < profile->parts.count; id++) {
    const Part *part = &profile->parts.items[id];
    PartId parent = map_get(&latest, (MapKey){.first = part->parent_process_id});
    is_followed[id] =
        !id || writer->options->traces_children ||
        (snapshots_is_fork(writer->snapshots, id) && parent != MAP_ABSENT && is_followed[parent]);
    PartId *before = map_slot(&latest, (MapKey){.first = part->process_id});
    if (*before == 0 && !is_followed[id])
      log_problem(&writer->log, "Warning",
                  "the program became another, which only --trace-children=yes follows");
    else if (*before != MAP_ABSENT)
      is_followed[*before] = false;
    *before = id;
  }
  return is_followed;
}

// The first process goes by our id, which is the one that its caller knows. It is written last, so
// that its file stays if all have one name.
static void write_files(Writer *writer, pid_t first_process) {
  const Profile *profile = writer->profile;
  AUTO_FREE bool *is_followed = choose_parts(writer);
  for (int is_last = 0; is_last <= 1; is_last++)
    for (PartId id = 0; id < profile->parts.count; id++) {
      pid_t process_id = (pid_t)profile->parts.items[id].process_id;
      Error error;
      if (is_followed[id] && (process_id == first_process) == is_last &&
          !write_file(writer, id, is_last ? getpid() : process_id, &error))
        log_problem(&writer->log, "Error", error.message);
    }
  VEC_EACH (warning, &profile->warnings)
    log_problem(&writer->log, "Warning", profile_string(profile, *warning).data);
}

static bool open_log(Writer *writer, Error *error) {
  const ValgrindOptions *options = writer->options;
  writer->log = (Log){options, .process_id = getpid(), .start_us = g_get_monotonic_time()};
  if (options->log_file &&
      (!(writer->log.path = file_name_expand(options->log_file, &writer->origin, error)) ||
       !dump_files_clear(writer->log.path, error)))
    return false;
  g_autofree char *command = g_strjoinv(" ", options->command);
  log_greet(&writer->log, command, getppid());
  if (options->massif.measures_stacks)
    log_problem(&writer->log, "Warning", "stacks are measured only at calls of the allocator");
  return true;
}

static void do_nothing(void *context) {
  (void)context;
}

bool massif_run(const ValgrindOptions *options, const char *program, HeapOutcome *outcome,
                Error *error) {
  Writer writer = {options, .snapshots = snapshots_new(&options->massif),
                   .origin = name_origin_of(getpid())};
  HeapObserver observer = snapshots_observer(writer.snapshots);
  const HeapOptions heap = {program, options->command,
                            observer.progressed ? HEAP_ROUTE_TRANSLATOR : HEAP_ROUTE_AUTO,
                            .observer = &observer, .ended = do_nothing};
  bool is_ready = stand_in_check_outputs(options, error) && open_log(&writer, error) &&
                  stand_in_set_stack_size(options->stack_size, error);
  AUTO_PROFILE Profile *profile = is_ready ? heap_run(&heap, outcome, error) : NULL;
  writer.profile = profile;
  if (profile)
    write_files(&writer, outcome->process);
  g_free(writer.log.path);
  name_origin_free(&writer.origin);
  snapshots_free(writer.snapshots);
  return profile != NULL;
}
