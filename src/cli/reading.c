#include "cli/reading.h"

#include "base/radix.h"
#include "cli/messages.h"
#include "formats/formats.h"
#include "query/derived.h"
#include "query/rows.h"
#include "symbols/file_times.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const GOptionEntry *reading_options(Reading *reading) {
  Choice *choice = &reading->choice;
  const GOptionEntry entries[] = {
      {"event", 'e', 0, G_OPTION_ARG_FILENAME, &reading->event_name,
       "Show and sort by this event, such as CEst", "NAME"},
      {"hide", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choice->hidden,
       "Count a library, file or function in its callers", "PATTERN"},
      {"hide-system", 0, 0, G_OPTION_ARG_NONE, &reading->hides_system,
       "Hide all the system's libraries and headers", NULL},
      {"process", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choice->processes,
       "Keep only this process, by id or program name", "PID"},
      {"thread", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choice->threads,
       "Keep only this thread, by number or name", "N"},
      {"part", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choice->parts,
       "Keep only this part; --by thread lists them all", "N"},
      {"rank", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choice->ranks,
       "Keep only this rank of a job, or those on this host", "N"},
      {"from", 0, 0, G_OPTION_ARG_FILENAME, &choice->from,
       "Keep only what came from then on, as 1.5 or 200ms", "TIME"},
      {"until", 0, 0, G_OPTION_ARG_FILENAME, &choice->until, "Keep only what came before then",
       "TIME"},
      {"frame", 0, 0, G_OPTION_ARG_FILENAME, &choice->frame,
       "Keep only this frame's time: its number, or slowest", "N"},
      {"exe", 0, 0, G_OPTION_ARG_FILENAME, &reading->executable,
       "Take the symbols and code that are lacking from here", "PROGRAM"},
      {"source-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->source_files.folders,
       "Look here for source that the profile lacks", "DIR"},
      G_OPTION_ENTRY_NULL,
  };
  return memcpy(arena_new(&reading->arena, 1, sizeof entries), entries, sizeof entries);
}

static char *find_newest_profile(void) {
  g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
  char *newest = NULL;
  struct timespec newest_time = {0};
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    struct stat status;
    if (!g_str_has_suffix(name, ".quern") || stat(name, &status) != 0 || !S_ISREG(status.st_mode))
      continue;
    if (!newest || file_time_is_after(status.st_mtim, newest_time) ||
        (!file_time_is_after(newest_time, status.st_mtim) && strverscmp(name, newest) > 0)) {
      g_free(newest);
      newest = g_strdup(name);
      newest_time = status.st_mtim;
    }
  }
  return newest;
}

static bool choose_path(Reading *reading, char *const *paths, size_t count, Error *error) {
  reading->path = count > 1 ? g_strdup_printf("%s and %zu more", paths[0], count - 1)
                  : count   ? g_strdup(paths[0])
                            : find_newest_profile();
  if (!reading->path)
    return error_set(error,
                     "there is no .quern file in this folder; name a profile%s, or record one "
                     "with 'quern count -- PROGRAM'",
                     access("perf.data", R_OK) == 0  ? ", such as perf.data"
                     : access("gmon.out", R_OK) == 0 ? ", such as gmon.out"
                                                     : "");
  if (!count)
    cli_note("reading %s, the newest profile in this folder", reading->path);
  return true;
}

static bool check_paths(const Reading *reading, Error *error) {
  if (reading->executable && access(reading->executable, R_OK) != 0)
    return error_set(error, "--exe %s: %s", reading->executable, strerror(errno));
  for (char **folder = reading->source_files.folders; folder && *folder; folder++)
    if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
      return error_set(error, "--source-dir %s: no such folder", *folder);
  return true;
}

static void report_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  progress_advance(context, done_bytes, total_bytes);
}

static bool load(Reading *reading, char *const *paths, size_t count, Error *error) {
  reading->progress = progress_start(str_format(&reading->arena, "Reading %s", reading->path).data);
  ReadOptions options = {reading->executable, .progress = {report_progress, reading->progress}};
  reading->profile = formats_read_files((const char *const *)paths, count, &options, error);
  progress_change(reading->progress, "Adding up");
  return reading->profile;
}

static void prepare_sources(Reading *reading, const char *path) {
  struct stat status;
  SourceFiles *files = &reading->source_files;
  files->view = &reading->view;
  files->recorded_s = reading->profile->recorded_s;
  if (!files->recorded_s && stat(path, &status) == 0)
    files->recorded_s = status.st_mtime;
  reading->source =
      (SourceText){.profile = reading->profile, .find = source_files_find, .context = files};
}

static void name_range(Reading *reading) {
  TimeRange range = reading->view.range;
  if (!range.end_ns)
    return;
  g_autofree char *path = reading->path;
  reading->path = g_strdup_printf("%s from %s to %s", path,
                                  time_choice_text(&reading->arena, range.start_ns).data,
                                  time_choice_text(&reading->arena, range.end_ns).data);
}

bool reading_load(Reading *reading, char *const *paths, size_t count) {
  Error error;
  char *const *chosen = count ? paths : &reading->path;
  if (!check_paths(reading, &error) || !choose_path(reading, paths, count, &error) ||
      !load(reading, chosen, MAX(count, 1), &error)) {
    progress_stop(&reading->progress);
    cli_fail(STATUS_BAD_USE, "%s", error.message);
    return false;
  }
  prepare_sources(reading, chosen[0]);
  return derived_choose_event(reading->profile, reading->event_name, &reading->event, &error) ||
         !reading_fail(reading, &error);
}

bool reading_look(Reading *reading) {
  if (!reading->profile->sources.count) {
    reading->profile->find_source = source_text_whole;
    reading->profile->source_context = &reading->source;
  }
  reading->view = view_of(reading->profile);
  reading->choice.hides_system = reading->hides_system;
  Error error;
  if (!choice_apply(&reading->choice, &reading->view, &error))
    return !reading_fail(reading, &error);
  name_range(reading);
  return true;
}

bool reading_open(Reading *reading, char *const *paths, size_t count) {
  return reading_load(reading, paths, count) && reading_look(reading);
}

void reading_adopt(Reading *reading, Profile *profile, const char *path) {
  reading->path = g_strdup(path);
  reading->profile = profile;
  prepare_sources(reading, path);
  reading->view = view_of(profile);
  if (reading->event_name)
    reading->event = event_named(profile, str_from(reading->event_name));
}

void reading_copy_options(Reading *to, const Reading *from) {
  to->event_name = g_strdup(from->event_name);
  to->executable = g_strdup(from->executable);
  to->hides_system = from->hides_system;
  to->source_files.folders = g_strdupv(from->source_files.folders);
  const Choice *choice = &from->choice;
  to->choice = (Choice){.processes = g_strdupv(choice->processes),
                        .threads = g_strdupv(choice->threads),
                        .parts = g_strdupv(choice->parts),
                        .ranks = g_strdupv(choice->ranks),
                        .hidden = g_strdupv(choice->hidden),
                        .from = g_strdup(choice->from),
                        .until = g_strdup(choice->until),
                        .frame = g_strdup(choice->frame)};
}

int reading_fail(Reading *reading, const Error *error) {
  progress_stop(&reading->progress);
  return cli_fail(STATUS_BAD_USE, "%s: %s", reading->path, error->message);
}

void reading_warn_of_no_stacks(Reading *reading) {
  view_warn(&reading->view, "%s; 'quern count --stacks' records exact paths",
            reading->view.profile.calls.count
                ? "the profile has no stacks, so these paths are estimated from its call graph, "
                  "and some may never have run"
                : "the profile has no calls, so each path is one function");
}

void reading_warn_of_folding(Reading *reading, const Flow *flow) {
  const Graph *graph = flow->graph;
  EventId event = reading->event;
  FunctionId id = flow_most_folded(flow, event);
  if (id == NO_FUNCTION)
    return;
  double percent = fmax(1, (double)graph->total[event]) / 100;
  view_warn(&reading->view,
            "estimated paths skip the rounds of a recursion, so the functions in it can look "
            "too small: %.*s has about %.0f%% of the total on them, and %.0f%% in the flat profile",
            STR_ARGS(row_of_function(graph, id).name),
            (double)flow->functions[id].folded[event] / percent,
            (double)graph_inclusive(graph, id)[event] / percent);
}

void reading_print_warnings(const Reading *reading) {
  VEC_EACH (warning, &reading->view.warnings)
    cli_note("warning: %.*s", STR_ARGS(*warning));
}

bool reading_parse_top(const char *text, size_t *top) {
  guint64 count = SIZE_MAX;
  if (text && !g_ascii_string_to_unsigned(text, DECIMAL, 0, SIZE_MAX, &count, NULL)) {
    cli_fail(STATUS_BAD_USE, "--top takes a number of rows, not '%s'", text);
    return false;
  }
  *top = count;
  return true;
}

void reading_free(Reading *reading) {
  progress_stop(&reading->progress);
  source_text_free(&reading->source);
  source_files_free(&reading->source_files);
  view_free(&reading->view);
  profile_free(reading->profile);
  g_free(reading->path);
  g_free(reading->event_name);
  g_free(reading->executable);
  g_strfreev(reading->choice.hidden);
  g_strfreev(reading->choice.processes);
  g_strfreev(reading->choice.threads);
  g_strfreev(reading->choice.parts);
  g_strfreev(reading->choice.ranks);
  g_free(reading->choice.from);
  g_free(reading->choice.until);
  g_free(reading->choice.frame);
  arena_free(&reading->arena);
}
