#include "bench/results.h"

#include "base/str_ends.h"

#include <glib.h>
#include <sys/utsname.h>

const char *const OUTCOME_NAMES[] = {"", "new", "same", "no clear change", "better", "worse"};

// Returns nothing without git, or outside a repository.
static const char *ask_git(Arena *arena, const char *folder, const char *const *words) {
  g_autofree char *said = NULL;
  int status;
  bool has_answer =
      g_spawn_sync(folder, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                   NULL, NULL, &said, NULL, &status, NULL) &&
      !status;
  return str_copy(arena, has_answer ? str_trim(str_from(said)) : STR("")).data;
}

static const char *describe_machine(Arena *arena) {
  g_autofree char *facts = NULL;
  g_file_get_contents("/proc/cpuinfo", &facts, NULL, NULL);
  const char *line = facts ? strstr(facts, "model name") : NULL;
  const char *colon = line ? strchr(line, ':') : NULL;
  struct utsname system;
  uname(&system);
  Str model =
      colon ? str_trim((Str){colon + 1, strcspn(colon + 1, "\n")}) : str_from(system.machine);
  return str_format(arena, "%s: %.*s, %u cores, Linux %s", system.nodename, STR_ARGS(model),
                    g_get_num_processors(), system.release)
      .data;
}

Results results_new(const char *name, const char *folder) {
  Results results = {name ?: "", .saved_s = time(NULL)};
  Arena *arena = &results.arena;
  results.machine = describe_machine(arena);
  results.commit = ask_git(arena, folder, (const char *[]){"git", "rev-parse", "HEAD", NULL});
  results.subject = "";
  if (!*results.commit)
    return results;
  results.subject =
      ask_git(arena, folder,
              (const char *[]){"git", "log", "-1", "--no-show-signature", "--format=%s", NULL});
  results.has_changes = *ask_git(
      arena, folder,
      (const char *[]){"git", "--no-optional-locks", "status", "--porcelain", "-uno", NULL});
  return results;
}

void results_free(Results *results) {
  VEC_FREE(&results->benchmarks);
  VEC_FREE(&results->warnings);
  arena_free(&results->arena);
}

const Result *results_find(const Results *results, const char *benchmark) {
  for (size_t i = 0; results && i < results->benchmarks.count; i++)
    if (!strcmp(results->benchmarks.items[i].name, benchmark))
      return &results->benchmarks.items[i];
  return NULL;
}

void results_warn(Results *results, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = str_format_list(&results->arena, format, arguments);
  va_end(arguments);
  VEC_EACH (warning, &results->warnings)
    if (str_equal(*warning, text))
      return;
  VEC_PUSH(&results->warnings, text);
}

Str results_short_commit(Arena *arena, const Results *results) {
  return str_format(arena, "%.8s%s", results->commit, results->has_changes ? "+" : "");
}

Str results_date(Arena *arena, const Results *results) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(results->saved_s);
  g_autofree char *text = time ? g_date_time_format(time, "%F %R") : NULL;
  return str_copy(arena, str_from(text));
}
