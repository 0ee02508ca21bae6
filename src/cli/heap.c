// quern heap
#include "record/heap/heap.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/recorder.h"
#include "record/launch.h"
#include "terminal/summary.h"

// A thread's buffers, the C library's own streams, and its locales last as long as the process.
static const char *const USUAL_SUPPRESSIONS[] = {"^_IO_file_doallocate$", "^_IO_wfile_doallocate$",
                                                 "^_dl_allocate_tls$",    "^setlocale$",
                                                 "^__tls_get_addr$",      "^dlopen$",
                                                 "^__cxa_atexit$"};

static void show_progress(void *progress) {
  if (progress)
    *(Progress **)progress = progress_start("Reading symbols");
}

static int record(HeapOptions options, const char *output_path, bool is_quiet) {
  g_autofree char *program = NULL;
  Output *output;
  int status = recorder_prepare(options.arguments[0], output_path, &program, &output);
  if (status)
    return status;
  Progress *progress = NULL;
  options.path = program;
  options.ended = show_progress;
  options.context = is_quiet ? NULL : &progress;
  HeapOutcome outcome;
  Error error;
  AUTO_PROFILE Profile *profile = heap_run(&options, &outcome, &error);
  if (!recorder_save(profile, output, &progress, &error))
    return recorder_fail(outcome.start_failure, &error);
  if (!is_quiet)
    summary_print(profile, output_path, stderr);
  return launch_end_alike(outcome.wait_status);
}

int heap_main(int argc, char **argv) {
  g_autofree char *output_path = NULL;
  g_auto(GStrv) patterns = NULL;
  gboolean is_quiet = false;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
       "Where to save the profile (default: a new file here)", "FILE"},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "Print no summary", NULL},
      {"suppress", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
       "Set apart the leaks with this function, file or library on their stack", "PATTERN"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "heap",
      .operands = "[--] PROGRAM [ARGUMENT...]",
      .description = "Runs a program and records every allocation with its whole stack: who\n"
                     "allocates, what makes the peak, what leaks and what is temporary.\n",
      .examples = "  quern heap -- ./program input.txt\n"
                  "  quern report --event peak_bytes --hide-system\n",
      .options = entries,
      .runs_program = true,
  };
  g_auto(GStrv) command = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &command, &status))
    return status;
  if (!command[0])
    return options_fail(&usage, "no program to run");
  if (output_path && g_str_equal(output_path, "-"))
    return options_fail(&usage, "-o needs a file: standard output is the program's");
  AUTO_VEC VEC(Str) suppressions = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(USUAL_SUPPRESSIONS); i++)
    VEC_PUSH(&suppressions, str_from(USUAL_SUPPRESSIONS[i]));
  for (char **pattern = patterns; pattern && *pattern; pattern++) {
    if (!**pattern)
      return options_fail(&usage, "--suppress needs a pattern that is not empty");
    VEC_PUSH(&suppressions, str_from(*pattern));
  }
  if (!output_path)
    output_path = recorder_new_file_name(command[0]);
  return record((HeapOptions){.arguments = command,
                              .suppressions = suppressions.items,
                              .suppression_count = suppressions.count},
                output_path, is_quiet);
}
