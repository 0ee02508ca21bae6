#include "record/valgrind/dump_files.h"

#include "analysis/values.h"
#include "formats/cachegrind/write.h"
#include "formats/callgrind/write.h"

#include <errno.h>
#include <inttypes.h>

#define ALL_THREADS UINT32_MAX

typedef struct {
  DumpFiles *files;
  const Profile *profile;
  const char *trigger;
} Dump;

static bool fail(const char *path, Error *error) {
  return error_set(error, "cannot write %s: %s", path, strerror(errno));
}

static bool close_file(FILE *stream, const char *path, Error *error) {
  bool has_failed = ferror(stream);
  return (fclose(stream) == 0 && !has_failed) || fail(path, error);
}

bool dump_files_clear(const char *path, Error *error) {
  FILE *stream = fopen(path, "we");
  return stream ? close_file(stream, path, error) : fail(path, error);
}

// A vfork child runs in its parent's memory, but is no part of its figures.
static bool is_chosen(const Dump *dump, ThreadId id, uint32_t number) {
  const Thread *thread = &dump->profile->threads.items[id];
  pid_t process_id = (pid_t)dump->profile->parts.items[thread->part].process_id;
  return (!process_id || process_id == dump->files->process_id) &&
         (number == ALL_THREADS || number == thread->number);
}

// Borrows all but the tables that forget_selection frees, in which the threads are one.
static Profile select_threads(const Dump *dump, uint32_t number) {
  const Profile *all = dump->profile;
  size_t width = all->events.count;
  Profile chosen = *all;
  chosen.costs = (typeof(chosen.costs)){0};
  chosen.calls = (typeof(chosen.calls)){0};
  chosen.jumps = (typeof(chosen.jumps)){0};
  chosen.cost_values = chosen.call_values = (Values){0};
  VEC_EACH (cost, &all->costs)
    if (is_chosen(dump, cost->thread, number))
      values_add(profile_add_cost(&chosen, (Cost){.location = cost->location}),
                 profile_cost_values(all, (size_t)(cost - all->costs.items)), width);
  VEC_EACH (call, &all->calls)
    if (is_chosen(dump, call->thread, number))
      values_add(profile_add_call(&chosen,
                                  (Call){call->count, .site = call->site, .callee = call->callee}),
                 profile_call_values(all, (size_t)(call - all->calls.items)), width);
  VEC_EACH (jump, &all->jumps)
    if (is_chosen(dump, jump->thread, number))
      VEC_PUSH(&chosen.jumps,
               (Jump){jump->taken, jump->executed, .from = jump->from, .to = jump->to});
  return chosen;
}

static void forget_selection(Profile *chosen) {
  VEC_FREE(&chosen->costs);
  VEC_FREE(&chosen->calls);
  VEC_FREE(&chosen->jumps);
  VEC_FREE(&chosen->cost_values);
  VEC_FREE(&chosen->call_values);
}

static void write_line(FILE *stream, const char *key, const char *text) {
  fputs(key, stream);
  for (; *text; text++)
    fputc(g_ascii_iscntrl(*text) ? ' ' : *text, stream);
  fputc('\n', stream);
}

static void write_caches(const Profile *profile, FILE *stream) {
  Str description =
      profile_string(profile, profile->parts.count ? profile->parts.items[0].description : 0);
  g_auto(GStrv) lines = g_strsplit(description.data, "\n", 0);
  for (char **line = lines; *line; line++)
    if (strstr(*line, " cache: "))
      write_line(stream, "desc: ", *line);
}

static void write_callgrind(const Dump *dump, const Profile *chosen, uint32_t number,
                            FILE *stream) {
  DumpFiles *files = dump->files;
  const ValgrindOptions *options = files->options;
  bool is_first = !files->next_name_id;
  if (is_first) {
    fprintf(stream, CALLGRIND_FIRST_LINES "pid: %d\n", files->process_id);
    write_line(stream, "cmd:  ", files->command);
  }
  fprintf(stream, "%spart: %" PRIu32 "\n", is_first ? "" : "\n", files->dump_count);
  if (number != ALL_THREADS)
    fprintf(stream, "thread: %" PRIu32 "\n", number);
  fputc('\n', stream);
  if (is_first)
    write_caches(chosen, stream);
  write_line(stream, "desc: ", dump->trigger ? dump->trigger : "Trigger: Program termination");
  fputc('\n', stream);
  CallgrindStyle style = {.has_addresses = options->dumps_instructions,
                          .has_lines = options->dumps_lines || !options->dumps_instructions,
                          .compresses_names = options->compresses_names,
                          .compresses_positions = options->compresses_positions,
                          .first_id = files->next_name_id};
  uint32_t next_name_id = callgrind_write_part(chosen, &style, stream);
  files->next_name_id = options->combines_dumps ? next_name_id : 0;
}

static char *name_file(const Dump *dump, uint32_t number) {
  const DumpFiles *files = dump->files;
  GString *path = g_string_new(files->path);
  // There is no "/dev/null.1" to make.
  bool is_one_file = files->options->combines_dumps || g_str_equal(files->path, "/dev/null");
  if (!is_one_file && dump->trigger)
    g_string_append_printf(path, ".%" PRIu32, files->dump_count);
  if (!is_one_file && number != ALL_THREADS)
    g_string_append_printf(path, "-%02" PRIu32, number);
  return g_string_free(path, false);
}

static bool write_threads(const Dump *dump, uint32_t number, Error *error) {
  DumpFiles *files = dump->files;
  g_autofree char *path = name_file(dump, number);
  FILE *stream = fopen(path, files->next_name_id ? "ae" : "we");
  if (!stream)
    return fail(path, error);
  Profile chosen = select_threads(dump, number);
  for (size_t row = 0; row < chosen.costs.count; row++)
    values_add(files->totals.items, profile_cost_values(&chosen, row), chosen.events.count);
  if (files->options->tool == TOOL_CALLGRIND)
    write_callgrind(dump, &chosen, number, stream);
  else
    cachegrind_write(&chosen, stream, error);
  forget_selection(&chosen);
  return close_file(stream, path, error);
}

bool dump_files_write(DumpFiles *files, const Profile *profile, const char *trigger, Error *error) {
  Dump dump = {files, profile, trigger};
  files->dump_count++;
  VEC_RESIZE(&files->totals, profile->events.count);
  if (!files->options->separates_threads)
    return write_threads(&dump, ALL_THREADS, error);
  AUTO_MAP Map written = {0};
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    uint32_t number = profile->threads.items[id].number;
    if (!is_chosen(&dump, id, number) || map_get(&written, (MapKey){number, 0}) != MAP_ABSENT)
      continue;
    *map_slot(&written, (MapKey){number, 0}) = id;
    if (!write_threads(&dump, number, error))
      return false;
  }
  return written.count || write_threads(&dump, 1, error);
}

void dump_files_free(DumpFiles *files) {
  g_free(files->path);
  g_free(files->command);
  VEC_FREE(&files->totals);
}
