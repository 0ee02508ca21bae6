#include "cli/recorder.h"

#include "base/memory.h"
#include "base/radix.h"
#include "cli/messages.h"
#include "query/time_choice.h"
#include "record/launch.h"
#include "record/rank.h"
#include "terminal/summary.h"

#include <errno.h>

bool recorder_read_process(const Recorder *recorder, pid_t *process, Error *error) {
  const char *text = recorder->attached;
  guint64 id = 0;
  if (text && !g_ascii_string_to_unsigned(text, DECIMAL, 1, INT32_MAX, &id, NULL))
    return error_set(error, "-p takes a process id, not '%s'", text);
  *process = (pid_t)id;
  return true;
}

static bool read_duration(const char *text, int64_t *duration_ns, Error *error) {
  return !text || (time_choice_parse(text, duration_ns) && *duration_ns > 0) ||
         error_set(error, "--duration takes a time such as 10, 1.5s or 200ms, not '%s'", text);
}

bool recorder_check_target(Recorder *recorder, OtherTargets others, Error *error) {
  bool has_program = recorder->arguments[0];
  int count = has_program + others.given_count;
  if (count != 1)
    return error_set(error, "%s", count ? others.if_two : others.if_none);
  if (has_program && recorder->duration)
    return error_set(error, "--duration is for %s; to limit a program, run it with timeout",
                     others.options);
  return profile_output_check(recorder->output_path, error) &&
         read_duration(recorder->duration, &recorder->duration_ns, error);
}

// By name rather than by inode, since replacing one hard link leaves the others.
static bool is_same_file(const char *a, const char *b) {
  AUTO_FREE char *first = realpath(a, NULL), *second = realpath(b, NULL);
  return first && second && g_str_equal(first, second);
}

int recorder_prepare(Recorder *recorder, const char *target) {
  const char *name = recorder->arguments[0];
  if (!recorder->is_internal || !recorder->output_path)
    profile_output_name(&recorder->output_path, name ?: target, &recorder->is_quiet);
  Error error;
  if (name && !(recorder->program = launch_find_program(name, &error)))
    return cli_fail(STATUS_NOT_FOUND, "%s", error.message);
  if (name && is_same_file(recorder->program, recorder->output_path))
    return cli_fail(STATUS_RECORDER_FAILED,
                    "cannot write %s: it is the program itself; choose another name with -o",
                    recorder->output_path);
  recorder->output = output_open(recorder->output_path, &error);
  return recorder->output ? STATUS_OK : cli_fail(STATUS_RECORDER_FAILED, "%s", error.message);
}

void recorder_announce(const Recorder *recorder, const char *activity, const char *target) {
  if (!recorder->is_quiet && !recorder->program)
    cli_note("%s %s%s", activity, target, recorder->duration ? "" : "; press Ctrl-C to stop");
}

void recorder_show_progress(void *context) {
  Recorder *recorder = context;
  if (!recorder->is_quiet)
    recorder->progress = progress_start("Reading symbols");
}

bool recorder_save(Recorder *recorder, Profile *profile, Error *error) {
  if (profile && !recorder->is_internal)
    rank_stamp(profile, rank_find());
  return profile_output_write(profile, g_steal_pointer(&recorder->output), &recorder->progress,
                              error);
}

void recorder_summarize(const Recorder *recorder, Profile *profile) {
  if (!recorder->is_quiet)
    summary_print(profile, recorder->output_path, stderr);
}

int recorder_fail(int start_failure, const Error *error) {
  return cli_fail(start_failure == ENOENT ? STATUS_NOT_FOUND
                  : start_failure         ? STATUS_CANNOT_RUN
                                          : STATUS_RECORDER_FAILED,
                  "%s", error->message);
}

void recorder_free(Recorder *recorder) {
  g_strfreev(recorder->arguments);
  g_free(recorder->output_path);
  g_free(recorder->attached);
  g_free(recorder->duration);
  g_free(recorder->program);
}
