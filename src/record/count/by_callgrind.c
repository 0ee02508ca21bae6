#include "record/count/by_callgrind.h"

#include "base/processor.h"
#include "formats/formats.h"
#include "record/installation.h"
#include "record/launch.h"
#include "symbols/sources.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static const char *find_unsupported(const CountOptions *options) {
  const Settings *settings = &options->settings;
  char **const *patterns = options->patterns.of;
  return settings->stack_limit                   ? "--stacks"
         : settings->follows_data                ? "--data"
         : settings->is_repeatable               ? "--repeatable"
         : settings->events & SYSTEM_CALL_EVENTS ? "--syscalls"
         : settings->collection.starts_off       ? "--start-off"
         : settings->collection.includes_spawned ? "--include-spawned"
         : options->patterns.skipped             ? "--skip"
         : patterns[WATCH_COLLECT]               ? "--only"
         : patterns[WATCH_DUMP_BEFORE] || patterns[WATCH_DUMP_AFTER] || patterns[WATCH_ZERO_BEFORE]
             ? "dumping or zeroing"
             : NULL;
}

static void add_simulation(GStrvBuilder *words, const Settings *settings) {
  if (settings->events & BRANCH_EVENTS)
    g_strv_builder_add(words, "--branch-sim=yes");
  if (settings->events & CACHE_EVENTS)
    g_strv_builder_add(words, "--cache-sim=yes");
}

// A child starts with its parent's counts, which a dump takes away.
static char **make_command(const CountOptions *options, const char *folder) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autoptr(GString) files = g_string_new(folder);
  g_string_replace(files, "%", "%%", 0);
  g_string_append(g_string_prepend(files, "--callgrind-out-file="), "/%p");
  g_strv_builder_add_many(words, "valgrind", "--command-line-only=yes", "--tool=callgrind",
                          "--quiet", "--vgdb=no", "--trace-children=yes", "--dump-instr=yes",
                          "--collect-jumps=yes", "--separate-threads=yes", "--separate-recs=1",
                          "--dump-before=fork", "--dump-before=fork@@*", files->str, NULL);
  add_simulation(words, &options->settings);
  g_strv_builder_add_many(words, "--", options->path, NULL);
  g_strv_builder_addv(words, (const char **)options->arguments + 1);
  return g_strv_builder_end(words);
}

static int compare_paths(const void *left, const void *right) {
  return strverscmp(*(char *const *)left, *(char *const *)right);
}

// With a file for each thread, the process's own stays empty.
static Profile *take_files(const char *folder, Error *error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (strchr(name, '-'))
      g_ptr_array_add(paths, g_steal_pointer(&path));
    else
      unlink(path);
  }
  g_ptr_array_sort(paths, compare_paths);
  if (!paths->len)
    error_set(error, "Callgrind wrote no profile");
  // Callgrind's own summaries are off after a dump or with a simulation, and nobody sees these.
  const ReadOptions options = {.ignores_summaries = true};
  Profile *profile = paths->len ? formats_read_files((const char *const *)paths->pdata, paths->len,
                                                     &options, error)
                                : NULL;
  for (size_t i = 0; i < paths->len; i++)
    unlink(paths->pdata[i]);
  return profile;
}

static Profile *run(const CountOptions *options, const char *valgrind, const char *folder,
                    CountOutcome *outcome, Error *error) {
  g_auto(GStrv) command = make_command(options, folder);
  Launch launch;
  launch_prepare(&launch);
  if (!launch_start(&launch, valgrind, command, environ, error))
    return NULL;
  outcome->wait_status = launch_wait(&launch);
  if (options->program_ended)
    options->program_ended(options->context);
  Profile *profile = take_files(folder, error);
  if (!profile)
    return NULL;
  outcome->failure_status = 0;
  profile_warn(profile, "it was counted by Callgrind, so threads took turns, and what a process "
                        "ran before an exec is missing");
  if (!PROCESSOR_CALLS_PUSH)
    profile_warn(profile, "on this processor Callgrind mistakes some jumps and returns, so trust "
                          "only self costs; 'quern sample' has true stacks");
  sources_embed(profile);
  return profile;
}

bool by_callgrind_check(const CountOptions *options, Error *error) {
  const char *unsupported = find_unsupported(options);
  return !unsupported ||
         error_set(error, "%s needs quern's translator, %s", unsupported,
                   PROCESSOR_HAS_TRANSLATOR ? "so leave out --callgrind" : "which is for x86-64");
}

Profile *by_callgrind_run(const CountOptions *options, CountOutcome *outcome, Error *error) {
  bool is_folder = g_file_test(options->path, G_FILE_TEST_IS_DIR);
  if (is_folder || access(options->path, R_OK | X_OK) != 0) {
    int cause = is_folder ? EISDIR : errno;
    outcome->failure_status =
        cause == ENOENT || cause == ENOTDIR ? FAILURE_NOT_FOUND : FAILURE_CANNOT_RUN;
    error_set(error, "cannot run %s: %s", options->path, strerror(cause));
    return NULL;
  }
  g_autofree char *valgrind = installation_find_valgrind();
  g_autoptr(GError) failure = NULL;
  g_autofree char *folder = valgrind ? g_dir_make_tmp("quern-XXXXXX", &failure) : NULL;
  if (folder) {
    Profile *profile = run(options, valgrind, folder, outcome, error);
    rmdir(folder);
    return profile;
  }
  error_set(error, "%s",
            valgrind
                ? failure->message
                : "counting needs Callgrind here, and there is no valgrind on PATH; install it");
  return NULL;
}
