#include "cli/recorder.h"

#include "base/memory.h"
#include "cli/messages.h"
#include "formats/quern/write.h"
#include "query/time_choice.h"
#include "record/launch.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

// With our process id in it, runs that start together cannot choose the same.
char *recorder_new_file_name(const char *program) {
  g_autofree char *name = g_path_get_basename(program);
  g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+", '_');
  char *path = g_strdup_printf("%.64s.%d.quern", name, getpid());
  for (int attempt = 2; g_file_test(path, G_FILE_TEST_EXISTS); attempt++) {
    g_free(path);
    path = g_strdup_printf("%.64s.%d-%d.quern", name, getpid(), attempt);
  }
  return path;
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

bool recorder_save(const Profile *profile, Output *output, Progress **progress, Error *error) {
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
