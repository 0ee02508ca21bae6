#include "cli/recorder.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "cli/messages.h"
#include "formats/quern/write.h"
#include "query/time_choice.h"
#include "record/launch.h"
#include "record/rank.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

static char *plain_word(const char *text) {
  enum { LONGEST = 64 };
  return g_strcanon(g_strndup(text, LONGEST), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+", '_');
}

// With our process id in it, or the job and the rank, runs that start together cannot choose the
// same.
static char *new_file_name(const char *program, Rank rank) {
  g_autofree char *base = g_path_get_basename(program), *name = plain_word(base);
  g_autofree char *job = plain_word(rank.job ?: g_get_host_name());
  g_autofree char *stem =
      !rank.has_peers ? g_strdup_printf("%s.%d", name, getpid())
      : rank.job      ? g_strdup_printf("%s.%s.rank%u", name, job, rank.number)
                      : g_strdup_printf("%s.%s.%d.rank%u", name, job, getpid(), rank.number);
  char *path = g_strdup_printf("%s.quern", stem);
  for (int attempt = 2; g_file_test(path, G_FILE_TEST_EXISTS); attempt++) {
    g_free(path);
    path = g_strdup_printf("%s-%d.quern", stem, attempt);
  }
  return path;
}

// A name that would be the same for all ranks gets the rank before its extension.
static char *fill_placeholders(const char *pattern, Rank rank) {
  GString *path = g_string_new(pattern);
  bool is_shared = rank.has_peers && !strstr(pattern, "{rank}") &&
                   !(strstr(pattern, "{pid}") && strstr(pattern, "{host}"));
  if (is_shared &&
      (!g_file_test(pattern, G_FILE_TEST_EXISTS) || g_file_test(pattern, G_FILE_TEST_IS_REGULAR))) {
    const char *dot = strrchr(pattern, '.');
    g_string_insert(path, dot && !strchr(dot, '/') ? dot - pattern : -1, ".rank{rank}");
  }
  g_autofree char *job = plain_word(rank.job ?: "0");
  g_string_replace(path, "{rank}", decimal_plain(rank.number, 0).text, 0);
  g_string_replace(path, "{pid}", decimal_plain(getpid(), 0).text, 0);
  g_string_replace(path, "{job}", job, 0);
  g_string_replace(path, "{host}", g_get_host_name(), 0);
  return g_string_free(path, false);
}

void recorder_name_output(char **path, const char *program, gboolean *is_quiet) {
  Rank rank = rank_find();
  g_autofree char *pattern = *path;
  *path = pattern ? fill_placeholders(pattern, rank) : new_file_name(program, rank);
  if (rank.has_peers && !rank.number && !*is_quiet)
    cli_note("each rank writes a file like %s; 'quern merge FILE... -o all.quern' joins them",
             *path);
  *is_quiet |= rank.has_peers && rank.number;
}

bool recorder_check_output(const char *path, Error *error) {
  return g_strcmp0(path, "-") != 0 ||
         error_set(error, "-o needs a file: standard output is the program's");
}

bool recorder_read_process(const char *text, pid_t *process, Error *error) {
  enum { DECIMAL = 10 };
  guint64 id = (guint64)*process;
  if (text && !g_ascii_string_to_unsigned(text, DECIMAL, 1, INT32_MAX, &id, NULL))
    return error_set(error, "-p takes a process id, not '%s'", text);
  *process = (pid_t)id;
  return true;
}

bool recorder_read_duration(const char *text, int64_t *duration_ns, Error *error) {
  return !text || (time_choice_parse(text, duration_ns) && *duration_ns > 0) ||
         error_set(error, "--duration takes a time such as 10, 1.5s or 200ms, not '%s'", text);
}

// By name rather than by inode, since replacing one hard link leaves the others.
static bool is_same_file(const char *a, const char *b) {
  AUTO_FREE char *first = realpath(a, NULL), *second = realpath(b, NULL);
  return first && second && g_str_equal(first, second);
}

int recorder_prepare(const char *name, const char *output_path, char **program, Output **output) {
  Error error;
  if (name && !(*program = launch_find_program(name, &error)))
    return cli_fail(STATUS_NOT_FOUND, "%s", error.message);
  if (name && is_same_file(*program, output_path))
    return cli_fail(STATUS_RECORDER_FAILED,
                    "cannot write %s: it is the program itself; choose another name with -o",
                    output_path);
  *output = output_open(output_path, &error);
  return *output ? STATUS_OK : cli_fail(STATUS_RECORDER_FAILED, "%s", error.message);
}

bool recorder_save(Profile *profile, Output *output, Progress **progress, Error *error) {
  if (profile)
    rank_stamp(profile, rank_find());
  return recorder_write(profile, output, progress, error);
}

bool recorder_write(const Profile *profile, Output *output, Progress **progress, Error *error) {
  progress_change(*progress, "Saving the profile");
  bool is_written = profile && quern_write(profile, output_stream(output), error);
  if (!is_written)
    output_abandon(output);
  bool is_saved = is_written && output_commit(output, error);
  progress_stop(progress);
  return is_saved;
}

int recorder_fail(int start_failure, const Error *error) {
  return cli_fail(start_failure == ENOENT ? STATUS_NOT_FOUND
                  : start_failure         ? STATUS_CANNOT_RUN
                                          : STATUS_RECORDER_FAILED,
                  "%s", error->message);
}
