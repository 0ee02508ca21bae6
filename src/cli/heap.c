// quern heap
#include "record/heap/heap.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "formats/heap/suppressions.h"
#include "record/launch.h"
#include "terminal/summary.h"

typedef struct {
  char *output_path, *process, *duration, *route;
  char **patterns, **pattern_files;
  gboolean is_quiet;

  Suppressions suppressions;
  Arena arena;
  HeapOptions options;
  Progress *progress;
} Command;

static void command_free(Command *command) {
  g_free(command->output_path);
  g_free(command->process);
  g_free(command->duration);
  g_free(command->route);
  g_strfreev(command->patterns);
  g_strfreev(command->pattern_files);
  VEC_FREE(&command->suppressions);
  arena_free(&command->arena);
}

static bool choose(Command *command, Error *error) {
  HeapOptions *options = &command->options;
  if (!options->arguments[0] == !command->process)
    return error_set(error, command->process ? "choose either a program or -p"
                                             : "no program to run, and no -p");
  if (!recorder_check_output(command->output_path, error))
    return false;
  if (command->duration && !command->process)
    return error_set(error, "--duration is for -p; to limit a program, run it with timeout");
  if (options->route != HEAP_ROUTE_AUTO && command->process)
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
  return recorder_read_process(command->process, &options->process, error) &&
         recorder_read_duration(command->duration, &options->duration_ns, error);
}

static void announce(void *context) {
  const Command *command = context;
  if (!command->is_quiet)
    cli_note("recording the heap of process %s%s", command->process,
             command->duration ? "" : "; press Ctrl-C to stop");
}

static void show_progress(void *context) {
  Command *command = context;
  if (!command->is_quiet)
    command->progress = progress_start("Reading symbols");
}

static int record(Command *command) {
  HeapOptions *options = &command->options;
  g_autofree char *program = NULL;
  Output *output;
  int status = recorder_prepare(options->arguments[0], command->output_path, &program, &output);
  if (status)
    return status;
  options->path = program;
  options->began = announce;
  options->ended = show_progress;
  options->context = command;
  HeapOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = heap_run(options, &outcome, &error);
  if (!recorder_save(profile, output, &command->progress, &error))
    return recorder_fail(outcome.start_failure, &error);
  if (!command->is_quiet && outcome.was_translated && options->route == HEAP_ROUTE_AUTO)
    cli_note(
        "%s is static or has an allocator of its own, so it ran under the translator, where each "
        "allocation takes about a microsecond more",
        options->arguments[0]);
  if (!command->is_quiet)
    summary_print(profile, command->output_path, stderr);
  return launch_end_alike(outcome.wait_status);
}

int heap_main(int argc, char **argv) {
  static const char *const ROUTE_NAMES[HEAP_ROUTE_NONE] = {"auto", "preload", "translator"};
  __attribute__((cleanup(command_free))) Command command = {0};
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &command.output_path,
       "Where to save the profile (default: a new file here)", "FILE"},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &command.is_quiet, "Print no summary", NULL},
      {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &command.process, "Attach to a running process",
       "PID"},
      {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &command.duration,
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
      .runs_program = true,
  };
  g_auto(GStrv) arguments = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &arguments, &status))
    return status;
  size_t route;
  if (!options_choose("--route", command.route, ROUTE_NAMES, HEAP_ROUTE_NONE, &route))
    return STATUS_BAD_USE;
  command.options = (HeapOptions){.arguments = arguments, .route = (HeapRoute)route};
  Error error;
  if (!choose(&command, &error))
    return options_fail(&usage, "%s", error.message);
  recorder_name_output(&command.output_path, arguments[0] ?: "process", &command.is_quiet);
  return record(&command);
}
