// quern count
#include "record/count/count.h"
#include "base/processor.h"
#include "base/radix.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "record/count/by_callgrind.h"
#include "record/count/cache_shapes.h"
#include "record/count/repeatable.h"
#include "record/launch.h"

static void warn_if_empty(Profile *profile) {
  if (!profile->costs.count)
    profile_warn(profile, "nothing was collected: counting was never on, or all was zeroed");
}

static int record(Recorder *recorder, CountOptions options) {
  int status = recorder_prepare(recorder, NULL);
  if (status)
    return status;
  options.path = recorder->program;
  repeatable_note_output(&options.settings, recorder->output_path);
  options.program_ended = recorder_show_progress;
  options.context = recorder;
  CountOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = count_run(&options, &outcome, &error);
  if (profile)
    warn_if_empty(profile);
  if (!recorder_save(recorder, profile, &error))
    return cli_fail(profile ? STATUS_RECORDER_FAILED : outcome.failure_status, "%s", error.message);
  recorder_summarize(recorder, profile);
  if (outcome.failure_status)
    return cli_fail(outcome.failure_status, "%s; %s holds the counts up to there", error.message,
                    recorder->output_path);
  return launch_end_alike(outcome.wait_status);
}

typedef struct {
  gboolean wants_cache, wants_branch, wants_data;
  gboolean wants_stacks, wants_callgrind;
  char *stack_limit;
  gboolean wants_system_calls, starts_off, includes_spawned, is_repeatable;
  char *caches[CACHE_COUNT];
  WatchPatterns patterns;
} Choices;

static void choices_free(Choices *choices) {
  for (CacheName name = CACHE_I1; name < CACHE_COUNT; name++)
    g_free(choices->caches[name]);
  for (WatchKind kind = 0; kind < WATCH_KIND_COUNT; kind++)
    g_strfreev(choices->patterns.of[kind]);
  g_strfreev(choices->patterns.skipped);
  g_free(choices->stack_limit);
}

static bool choose_stack_limit(const Choices *choices, Settings *settings, Error *error) {
  guint64 limit = MOST_STACKS;
  if (choices->stack_limit && !choices->wants_stacks)
    return error_set(error, "--stack-limit needs --stacks");
  if (choices->stack_limit &&
      !g_ascii_string_to_unsigned(choices->stack_limit, DECIMAL, 1, MOST_STACKS, &limit, NULL))
    return error_set(error, "--stack-limit takes a number from 1 to %d, not '%s'", MOST_STACKS,
                     choices->stack_limit);
  settings->stack_limit = choices->wants_stacks ? (uint32_t)limit : 0;
  return true;
}

static bool choose_settings(const Choices *choices, Settings *settings, Error *error) {
  settings->events =
      (choices->wants_cache ? CACHE_EVENTS : 0) | (choices->wants_branch ? BRANCH_EVENTS : 0);
  settings->events |= choices->wants_system_calls ? SYSTEM_CALL_EVENTS : 0;
  settings->is_repeatable = choices->is_repeatable;
  settings->collection =
      (CollectionSettings){.starts_off = choices->starts_off,
                           .is_only_inside = choices->patterns.of[WATCH_COLLECT] != NULL,
                           .includes_spawned = choices->includes_spawned};
  for (CacheName name = CACHE_I1; name < CACHE_COUNT; name++)
    if (choices->caches[name] && !choices->wants_cache)
      return error_set(error, "--%s needs --cache", CACHE_NAMES[name]);
  if (choices->wants_callgrind)
    return !(choices->caches[CACHE_I1] || choices->caches[CACHE_D1] || choices->caches[CACHE_LL]) ||
           error_set(error, "Callgrind chooses the caches' shapes itself");
  return !choices->wants_cache || cache_shapes_choose(choices->caches, settings, error);
}

int count_main(int argc, char **argv) {
  AUTO_RECORDER Recorder recorder = {0};
  __attribute__((cleanup(choices_free))) Choices choices = {0};
  const GOptionEntry entries[] = {
      RECORDER_OPTIONS(&recorder),
      {"stacks", 0, 0, G_OPTION_ARG_NONE, &choices.wants_stacks,
       "Keep each call path's costs apart, for exact flame graphs", NULL},
      {"stack-limit", 0, 0, G_OPTION_ARG_FILENAME, &choices.stack_limit,
       "Merge the call paths past this many", "N"},
      {"cache", 0, 0, G_OPTION_ARG_NONE, &choices.wants_cache,
       "Simulate the caches, and count accesses and misses", NULL},
      {"branch", 0, 0, G_OPTION_ARG_NONE, &choices.wants_branch, "Simulate a branch predictor",
       NULL},
      {"data", 0, 0, G_OPTION_ARG_NONE, &choices.wants_data,
       "As --cache, and find which data misses", NULL},
      {"I1", 0, 0, G_OPTION_ARG_FILENAME, &choices.caches[CACHE_I1],
       "The instruction cache, if not this processor's", "SIZE,WAYS,LINE"},
      {"D1", 0, 0, G_OPTION_ARG_FILENAME, &choices.caches[CACHE_D1],
       "The data cache, as in 32768,8,64", "SIZE,WAYS,LINE"},
      {"LL", 0, 0, G_OPTION_ARG_FILENAME, &choices.caches[CACHE_LL], "The last-level cache",
       "SIZE,WAYS,LINE"},
      {"syscalls", 0, 0, G_OPTION_ARG_NONE, &choices.wants_system_calls,
       "Count and time the system calls", NULL},
      {"repeatable", 0, 0, G_OPTION_ARG_NONE, &choices.is_repeatable,
       "Same addresses, clocks, CPU and randomness every run", NULL},
      {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.patterns.of[WATCH_COLLECT],
       "Count only inside these functions", "PATTERN"},
      {"start-off", 0, 0, G_OPTION_ARG_NONE, &choices.starts_off,
       "Count nothing until quern.h or `quern control` says so", NULL},
      {"include-spawned", 0, 0, G_OPTION_ARG_NONE, &choices.includes_spawned,
       "Count threads and children started inside a region", NULL},
      {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.patterns.skipped,
       "Charge these functions to their callers", "PATTERN"},
      {"dump-before", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.patterns.of[WATCH_DUMP_BEFORE],
       "End a part as these functions begin", "PATTERN"},
      {"dump-after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.patterns.of[WATCH_DUMP_AFTER],
       "End a part as they return", "PATTERN"},
      {"zero-before", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.patterns.of[WATCH_ZERO_BEFORE],
       "Forget the part so far as they begin", "PATTERN"},
      {"callgrind", 0, 0, G_OPTION_ARG_NONE, &choices.wants_callgrind,
       "Have the installed Callgrind count, as on other processors than x86-64", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "count",
      .operands = "[--] PROGRAM [ARGUMENT...]",
      .description =
          "Runs a program and counts every instruction, jump and call, exactly, in all its\n"
          "threads and children. The program needs no rebuild; -g gives it source lines.\n"
          "Its input, output and exit status are left alone.\n",
      .examples = "  quern count -- ./program input.txt\n"
                  "  quern count -o before.quern -- python3 script.py\n"
                  "  quern count --only 'Parser::*' -- ./program\n",
      .options = entries,
      .runs_program = true,
  };
  int status;
  if (!options_parse(&usage, argc, argv, &recorder.arguments, &status))
    return status;
  if (!recorder.arguments[0])
    return options_fail(&usage, "no program to run");
  choices.wants_cache |= choices.wants_data;
  choices.wants_callgrind |= !PROCESSOR_HAS_TRANSLATOR;
  CountOptions options = {.arguments = recorder.arguments,
                          .settings.follows_data = choices.wants_data,
                          .patterns = choices.patterns,
                          .wants_callgrind = choices.wants_callgrind};
  Error error;
  if (!profile_output_check(recorder.output_path, &error) ||
      !choose_settings(&choices, &options.settings, &error) ||
      !choose_stack_limit(&choices, &options.settings, &error) ||
      (choices.wants_callgrind && !by_callgrind_check(&options, &error)))
    return options_fail(&usage, "%s", error.message);
  return record(&recorder, options);
}
