// quern heap
#include "record/heap/heap.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "formats/heap/suppressions.h"
#include "record/launch.h"

typedef struct {
  char *route;
  char **patterns, **pattern_files;

  Suppressions suppressions;
  Arena arena;
  HeapOptions options;
} Command;

static void command_free(Command *command) {
  g_free(command->route);
  g_strfreev(command->patterns);
  g_strfreev(command->pattern_files);
  VEC_FREE(&command->suppressions);
  arena_free(&command->arena);
}

static bool choose(Recorder *recorder, Command *command, Error *error) {
  HeapOptions *options = &command->options;
  OtherTargets others = {recorder->attached != NULL, "-p", "no program to run, and no -p",
                         "choose either a program or -p"};
  if (!recorder_check_target(recorder, others, error) ||
      !recorder_read_process(recorder, &options->process, error))
    return false;
  if (options->route != HEAP_ROUTE_AUTO && options->process)
    return error_set(error, "--route is for a program that quern starts, not for -p");
  for (char **path = command->pattern_files; path && *path; path++)
    if (!suppressions_read(*path, &command->arena, &command->suppressions, error))
      return false;
  for (char **pattern = command->patterns; pattern && *pattern; pattern++) {
    if (!**pattern)
      return error_set(error, "--suppress needs a pattern that is not empty");
    VEC_PUSH(&command->suppressions, str_from(*pattern));
  }
  options->suppressions = command->suppressions.items;
  options->suppression_count = command->suppressions.count;
  return true;
}

static void announce(void *context) {
  const Recorder *recorder = context;
  recorder_announce(recorder, "recording the heap of process", recorder->attached);
}

static int record(Recorder *recorder, HeapOptions *options) {
  int status = recorder_prepare(recorder, "process");
  if (status)
    return status;
  options->path = recorder->program;
  options->duration_ns = recorder->duration_ns;
  options->began = announce;
  options->ended = recorder_show_progress;
  options->context = recorder;
  HeapOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = heap_run(options, &outcome, &error);
  if (!recorder_save(recorder, profile, &error))
    return recorder_fail(outcome.start_failure, &error);
  if (!recorder->is_quiet && outcome.was_translated && options->route == HEAP_ROUTE_AUTO)
    cli_note(
        "%s is static or has an allocator of its own, so it ran under the translator, where each "
        "allocation takes about a microsecond more",
        options->arguments[0]);
  recorder_summarize(recorder, profile);
  return launch_end_alike(outcome.wait_status);
}

int heap_main(int argc, char **argv) {
  static const char *const ROUTE_NAMES[HEAP_ROUTE_NONE] = {"auto", "preload", "translator"};
  AUTO_RECORDER Recorder recorder = {0};
  __attribute__((cleanup(command_free))) Command command = {0};
  const GOptionEntry entries[] = {
      RECORDER_OPTIONS(&recorder),
      {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &recorder.attached, "Attach to a running process",
       "PID"},
      {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &recorder.duration,
       "With -p, stop after this long, not at Ctrl-C", "SECONDS"},
      {"suppress", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command.patterns,
       "Set apart the leaks with this function, file or library on their stack", "PATTERN"},
      {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command.pattern_files,
       "Take such patterns from lines like leak:PATTERN", "FILE"},
      {"route", 0, 0, G_OPTION_ARG_FILENAME, &command.route,
       "auto, preload, or translator, which is slower but sees any malloc that has a symbol",
       "WAY"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "heap",
      .operands = "(-p PID | [--] PROGRAM [ARGUMENT...])",
      .description = "Records every allocation with its whole stack: who allocates, what makes\n"
                     "the peak, what leaks and what is temporary.\n",
      .examples = "  quern heap -- ./program input.txt\n"
                  "  quern heap -p 1234 --duration 10\n"
                  "  quern report --by site --event peak_bytes\n",
      .options = entries,
      .values = (OptionValues[]){{"route", ROUTE_NAMES, HEAP_ROUTE_NONE}, {0}},
      .runs_program = true,
  };
  int status;
  if (!options_parse(&usage, argc, argv, &recorder.arguments, &status))
    return status;
  size_t route;
  if (!options_choose("--route", command.route, ROUTE_NAMES, HEAP_ROUTE_NONE, &route))
    return STATUS_BAD_USE;
  command.options = (HeapOptions){.arguments = recorder.arguments, .route = (HeapRoute)route};
  Error error;
  if (!choose(&recorder, &command, &error))
    return options_fail(&usage, "%s", error.message);
  return record(&recorder, &command.options);
}
